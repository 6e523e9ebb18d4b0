"""The named measurements from which the support model reckons a claim's score."""

from mypy_extensions import i64

from pincite.core import bits, traits
from pincite.core.alignment import UNPAIRED
from pincite.core.finder import Findings


def explore(findings: Findings) -> dict[str, float]:
    claim = findings.claim
    n = float(claim.word_count())
    known = findings.found | claim.asked
    missing = claim.all & ~known & ~claim.repeats
    rare = claim.all & ~claim.common & ~claim.names & ~claim.figures
    f: dict[str, float] = {}
    f["words"] = n
    f["tokens"] = float(claim.length())
    f["source_tokens"] = float(findings.source_tokens)
    for name, mask in [
        ("found", findings.found),
        ("known", known),
        ("exact", findings.exact),
        ("phrased", findings.phrased),
        ("chained", findings.chained),
        ("linked", findings.linked),
        ("in_sentence", findings.in_sentence),
        ("in_support", findings.in_support),
        ("near_best", findings.near_best),
        ("near_support", findings.near_support),
        ("best", findings.ranked[0].covered if findings.ranked else 0),
        ("best_exact", findings.ranked[0].exact if findings.ranked else 0),
        ("asked", claim.asked),
        ("supask", findings.in_support | claim.asked),
    ]:
        f["share_" + name] = claim.share(mask)
        f["weight_" + name] = claim.weight_share(mask)
        lack = claim.all & ~mask
        f["run_" + name] = float(bits.longest_run(lack))
        for cname, cmask in [
            ("all", claim.all),
            ("rare", rare),
            ("common", claim.common),
            ("names", claim.names),
            ("figures", claim.figures),
        ]:
            f["lack_" + name + "_" + cname] = float(bits.count(lack & cmask & ~claim.repeats))
    for cname, cmask in [
        ("rare", rare),
        ("common", claim.common),
        ("names", claim.names),
        ("figures", claim.figures),
    ]:
        f["n_" + cname] = float(bits.count(cmask))
    for cname, t in [
        ("framing", traits.FRAMING),
        ("modal", traits.MODAL),
        ("negation", traits.NEGATION),
        ("pronoun", traits.PRONOUN),
        ("conj", traits.CONJUNCTION),
        ("coord", traits.COORDINATOR),
        ("pause", traits.AFTER_PAUSE),
        ("aux", traits.AUXILIARY),
        ("det", traits.DETERMINER),
    ]:
        c = 0
        u = 0
        for token in range(claim.length()):
            if i64(claim.traits[token]) & t:
                c += 1
                paired = False
                for m in findings.support:
                    paired = paired or claim.slots[token] in m.slots
                u += not paired
        f["n_" + cname] = float(c)
        f["un_" + cname] = float(u)
    f["supports"] = float(len(findings.support))
    f["ranked"] = float(len(findings.ranked))
    if findings.ranked:
        best = findings.ranked[0]
        f["alignment"] = best.alignment
        f["evidence_coverage"] = best.evidence_coverage
        f["score"] = best.score
        f["sentences"] = float(best.last_sentence - best.first_sentence + 1)
        f["second"] = findings.ranked[1].score if len(findings.ranked) > 1 else 0.0
        run = 0
        longest = 0
        pairs = 0
        for token in range(claim.length()):
            if best.pairs[token] == UNPAIRED:
                run = 0
            else:
                pairs += 1
                run = run + 1 if token > 0 and best.pairs[token - 1] == best.pairs[token] - 1 else 1
            longest = max(longest, run)
        f["longest"] = float(longest)
        f["paired"] = pairs / float(claim.length())
        neg = 0
        for kind in best.traits:
            neg += kind & traits.NEGATION != 0
        f["source_negations"] = float(neg)
    return f
