"""Model-written and model-labelled: figures inside and outside of a bound or a range."""

import pytest

from pincite import align_citations

HELPDESK = "The helpdesk is staffed Tuesday through Saturday."
TYRES = "Winter tyres are required from November to March."
APPLICATIONS = "Applications are accepted between 1 March and 30 June."
PHONE = "Phone support is available from 8 am to 6 pm."
VACCINE = "The vaccine is approved for children aged 5 to 11."
UBUNTU = "The agent runs on Ubuntu 20.04 or newer."
PLUGIN = "The plugin supports PostgreSQL 12 and above."
ORDERS = "Orders of $50 or more ship free."
BAGS = "Bags weighing 23 kg or less are checked free."


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("The helpdesk is staffed on Thursday.", HELPDESK),
        ("Winter tyres are required in January.", TYRES),
        ("Applications are accepted on 15 April.", APPLICATIONS),
        ("Phone support is available at 3 pm.", PHONE),
        ("The vaccine is approved for children aged 8.", VACCINE),
        ("The agent runs on Ubuntu 22.04.", UBUNTU),
        ("The plugin supports PostgreSQL 15.", PLUGIN),
        ("Orders of $75 ship free.", ORDERS),
        ("Bags weighing 20 kg are checked free.", BAGS),
        ("The SDK needs Go 1.21.", "The SDK needs Go 1.9 or later."),
        ("The sensor operates at 25 °C.", "The sensor operates at 10–35 °C."),
        ("The discount applies to customers aged 70.", "The discount applies to customers aged 65 and over."),
        ("The library works with Python 3.11.", "The library requires Python 3.9 or later."),
        (
            "The offer is valid on 5 January 2025.",
            "The offer is valid from 1 December 2024 to 28 February 2025.",
        ),
    ],
)
def test_a_figure_that_the_source_allows_is_not_contradicted(claim, source):
    (span,) = align_citations(claim, [source])
    assert span.finding != "contradicted"


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("The helpdesk is staffed on Monday.", HELPDESK),
        ("The helpdesk is staffed Tuesday through Friday.", HELPDESK),
        ("Winter tyres are required in June.", TYRES),
        ("Applications are accepted until 15 April.", APPLICATIONS),
        ("Phone support is available at 9 pm.", PHONE),
        ("The branch opens at 10 am.", "The branch opens from 8 am to 6 pm."),
        ("The vaccine is approved for children aged 14.", VACCINE),
        ("The agent runs on Ubuntu 18.04.", UBUNTU),
        ("The plugin supports PostgreSQL 14 and above.", PLUGIN),
        ("Orders of $35 ship free.", ORDERS),
        ("Bags weighing 30 kg are checked free.", BAGS),
        ("The fee rose to $30.", "The fee rose from $20 to $40."),
        ("The hearing was moved to April.", "The hearing was moved from March to June."),
        (
            "The offer is valid on 5 January 2026.",
            "The offer is valid from 1 December 2024 to 28 February 2025.",
        ),
    ],
)
def test_a_figure_outside_or_another_end_is_contradicted(claim, source):
    (span,) = align_citations(claim, [source])
    assert span.finding == "contradicted"


@pytest.mark.parametrize(
    ("true_claim", "false_claim", "source"),
    [
        ("The notice is less than 60 days.", "The notice is less than 20 days.", "The notice is 30 days."),
        ("The plant opened before 2015.", "The plant opened before 2009.", "The plant opened in 2011."),
        (
            "The fine was more than €1 million.",
            "The fine was more than €6 million.",
            "The fine was €4.2 million.",
        ),
        ("The hearing is not on 3 May.", "The hearing is not on 9 May.", "The hearing is on 9 May."),
        (
            "The jury did not sit for 12 days.",
            "The jury did not convict the driver of the crash in 2013.",
            "The jury sat for 9 days. The jury convicted the driver of the crash in 2014.",
        ),
        ("The deposit is not $900.", "The deposit is not $600.", "The deposit is $600."),
        (
            "The trial enrolled between 300 and 500 patients.",
            "The trial enrolled between 100 and 300 patients.",
            "The trial enrolled 412 patients.",
        ),
    ],
)
def test_a_claim_that_bounds_a_figure_is_contradicted_only_if_the_bound_fails(
    true_claim, false_claim, source
):
    assert align_citations(true_claim, [source])[0].finding != "contradicted"
    assert align_citations(false_claim, [source])[0].finding == "contradicted"


@pytest.mark.parametrize(
    ("claim", "source"),
    [
        ("Bags must be under 30 kg.", "Bags must be 23 kg."),
        ("Tenants may claim up to $900.", "Tenants may claim $600."),
        ("Notice must be given within 60 days.", "Notice must be given within 30 days."),
    ],
)
def test_a_limit_that_the_claim_states_must_be_the_sources(claim, source):
    (span,) = align_citations(claim, [source])
    assert span.finding == "contradicted"
