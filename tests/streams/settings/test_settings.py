import pytest

from pincite import CitationConfig
from pincite_schemas import Limits
from pincite_streams import KafkaSettings, SettingsError
from pincite_streams.settings import Settings, as_variables, read_secret
from pincite_streams.settings.analytics import AnalyticsSettings
from pincite_streams.settings.loader import Given
from pincite_streams.settings.local_broker import LocalBrokerSettings


@pytest.fixture
def toml(tmp_path):
    def write(text, encoding="utf-8"):
        path = tmp_path / "pincite.toml"
        path.write_text(text, encoding)
        return path

    return write


def test_flags_beat_variables_which_beat_the_file(toml):
    file = toml('[kafka]\nbroker = "file:1"\ntopic_prefix = "file"\npartitions = 3')
    variables = {
        "PINCITE_CONFIG": str(file),
        "PINCITE_BROKER": "variable:1",
        "PINCITE_TOPIC_PREFIX": "variable",
    }
    kafka = Settings({("kafka", "broker"): Given("flag:1", "--broker")}, variables=variables).section(
        KafkaSettings
    )
    assert (kafka.broker, kafka.topic_prefix, kafka.partitions) == ("flag:1", "variable", 3)


def test_a_name_with_its_section_beats_the_short_name(toml):
    for settings in (
        Settings(variables={"PINCITE_PORT": "1", "PINCITE_ANALYTICS_PORT": "2"}),
        Settings(file=toml("port = 1\r\n[analytics]\r\nport = 2", "utf-8-sig"), variables={}),
        Settings(assignments=["analytics.port=2", "port = 1"], variables={}),
    ):
        assert (settings.section(LocalBrokerSettings).port, settings.section(AnalyticsSettings).port) == (
            1,
            2,
        )


def test_text_becomes_the_fields_type():
    variables = {
        "PINCITE_TOP_K": "5",
        "PINCITE_FUZZY": "yes",
        "PINCITE_LABEL_PROFILE_FILES": "a.toml, b.toml",
    }
    config = Settings(assignments=["weak-support-threshold=0.7"], variables=variables).section(CitationConfig)
    assert (config.top_k, config.fuzzy, config.weak_support_threshold) == (5, True, 0.7)
    assert config.label_profile_files == ("a.toml", "b.toml")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[kafka]\nbrokers = 'a:1'", "no such setting 'kafka.brokers'; did you mean kafka.broker"),
        ("[kafka]\ntop_k = 1", "did you mean aligner.top_k"),
        ("[kafak]", r"no such section \[kafak\]"),
        ("partitions = 0", "pincite.toml: 0 is not valid for partitions. Expected int >= 1"),
        ("security_protocol = 'TLS'", "one of PLAINTEXT, SASL_PLAINTEXT, SASL_SSL, SSL"),
        ("sasl_password = 1234", "the value is not valid for sasl_password"),
        ("broker = 'localhost'", "broker: expected HOST:PORT"),
        ("broker = 'a:1,b:70000'", "got 'b:70000'"),
        ("topic_prefix = 'a b'", "topic_prefix: expected"),
        ("tls_ca_file = 'ca.pem'", "tls_ca_file is set, but security_protocol is PLAINTEXT"),
        ("security_protocol = 'SSL'\nsasl_username = 'u'", "sasl_username is set"),
        ("security_protocol = 'SASL_SSL'", "needs sasl_username"),
        ("broker = ", "not valid TOML.*line 1|not valid TOML.*end of document"),
    ],
)
def test_a_bad_setting_is_refused_by_name(toml, text, message):
    with pytest.raises(SettingsError, match=message):
        Settings(file=toml(text), variables={}).section(KafkaSettings)


def test_a_misspelt_variable_is_refused_and_a_foreign_one_noted():
    with pytest.raises(SettingsError, match=r"PINCITE_TOPK: no such setting; did you mean PINCITE_TOP_K\?"):
        Settings(variables={"PINCITE_TOPK": "1"})
    assert Settings(variables={"PINCITE_IMAGE_TAG": "1"}).ignored_variables == ["PINCITE_IMAGE_TAG"]


def test_the_variables_that_kubernetes_adds_are_not_settings():
    links = {
        "PINCITE_ANALYTICS_PORT": "tcp://10.0.0.1:80",
        "PINCITE_ANALYTICS_PORT_80_TCP_ADDR": "10.0.0.1",
        "PINCITE_ANALYTICS_SERVICE_HOST": "10.0.0.1",
    }
    settings = Settings(variables=links)
    assert (settings.section(AnalyticsSettings), settings.ignored_variables) == (AnalyticsSettings(), [])


def test_sections_reach_a_child_process_unchanged():
    sections = [
        KafkaSettings(
            security_protocol="SASL_SSL", sasl_username="u", sasl_password=" p,=1", replication_factor=2
        ),
        CitationConfig(top_k=1, fuzzy=True, label_profile_files=("a", "b")),
        Limits(max_sources=5),
    ]
    settings = Settings(variables=as_variables(*sections))
    assert [settings.section(type(section)) for section in sections] == sections


def test_settings_built_in_code_are_checked_and_hide_their_secrets():
    with pytest.raises(SettingsError, match="partitions"):
        KafkaSettings(partitions=0)
    with pytest.raises(SettingsError, match="partitions"):
        KafkaSettings(partitions="2")
    kafka = KafkaSettings(security_protocol="SASL_SSL", sasl_username="reader", sasl_password="hunter2")
    assert "reader" in repr(kafka) and "hunter2" not in repr(kafka)


def test_a_secret_file_wins_and_loses_only_its_line_break(toml, tmp_path):
    assert read_secret("variable", str(toml(" secret \r\n"))) == " secret "
    for file, problem in [(toml("\n"), "is empty"), (tmp_path / "absent", "cannot read")]:
        with pytest.raises(SettingsError, match=problem):
            read_secret(None, str(file))
