"""Word's equations on one line."""

from pincite.chunking.notation import fraction, lowered, raised, root
from pincite.chunking.word.package import Element, children, name_of, properties

_LEFT_OUT = {"del", "moveFrom", "phant"}


def formula_text(element: Element) -> str:
    name = name_of(element)
    if name == "t":
        return element.text or ""
    if name in _LEFT_OUT or name.endswith("Pr"):
        return ""
    pieces = [(name_of(child), formula_text(child)) for child in element]
    part, inner = dict(pieces).get, [text for kind, text in pieces if kind == "e"]
    settings = properties(next(iter(children(element, f"{name}Pr")), None))
    scripts = lowered(part("sub", "")) + raised(part("sup", ""))
    match name:
        case "f" if settings.get("type") != "noBar":
            return fraction(part("num", ""), part("den", ""))
        case "rad":
            return root(part("e", ""), part("deg", ""))
        case "sSub" | "sSup" | "sSubSup":
            return part("e", "") + scripts
        case "sPre":
            return f" {scripts}{part('e', '')}"
        case "nary":
            return f"{settings.get('chr', '∫')}{scripts} {part('e', '')}"
        case "d":
            opening, closing = settings.get("begChr", "("), settings.get("endChr", ")")
            return opening + settings.get("sepChr", "|").join(inner) + closing
        case "f" | "m" | "mr" | "eqArr" | "func" | "limLow" | "limUpp":
            return " ".join(text for _, text in pieces if text)
    return "".join(text for _, text in pieces)
