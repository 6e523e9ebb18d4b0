"""The adapters, on what the real splitters and classes produce."""

import subprocess
import sys
from pathlib import PurePosixPath

import pytest

from pincite import cite
from pincite.adapters import from_langchain, from_llamaindex
from pincite_schemas import AnswerEvent, decode_answer, encode

extras = pytest.mark.extras

TEXT = " ".join(f"Clause {n} lets café 😀 number {n} keep {n + 40} tables." for n in range(40))
CLAIM = "Clause 31 lets café 😀 number 31 keep 71 tables."
PYPDF = {"producer": "PyPDF", "source": "docs/msa.pdf", "total_pages": 9, "page": 0, "page_label": "i"}


def document(text="Text.", id=None, **metadata):
    from langchain_core.documents import Document

    return Document(page_content=text, metadata=metadata, id=id)


def split(documents, size=200, overlap=60, starts=True):
    from langchain_text_splitters import RecursiveCharacterTextSplitter

    splitter = RecursiveCharacterTextSplitter(chunk_size=size, chunk_overlap=overlap, add_start_index=starts)
    return splitter.split_documents(documents)


def llama_nodes(*documents):
    from llama_index.core import Document

    return llama_splitter(40).get_nodes_from_documents([Document(**fields) for fields in documents])


def llama_splitter(size):
    from llama_index.core.node_parser import TokenTextSplitter

    return TokenTextSplitter(chunk_size=size, chunk_overlap=12, tokenizer=str.split)


def best_citation(sources):
    """Through JSON, as on a topic."""
    event = decode_answer(encode(AnswerEvent(answer_id="a", answer=CLAIM, sources=sources)))
    return cite(event).spans[0].citations[0]


def assert_exact(sources, text=TEXT):
    assert len(sources) > 3
    for source in sources:
        assert text[source.doc_char_start : source.doc_char_end] == source.text


def test_neither_framework_is_imported():
    script = (
        "import sys, pincite.adapters; print([m for m in sys.modules if 'langchain' in m or 'llama' in m])"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "[]"


@pytest.mark.parametrize("adapt", [from_langchain, from_llamaindex])
def test_other_objects_are_refused(adapt):
    with pytest.raises(TypeError, match=r"\[0\] must be a .*, not str"):
        adapt(["text"])


@extras
def test_langchain_chunks_cite_the_original_document():
    sources = from_langchain(split([document(TEXT, source="https://example.com/msa", title="MSA")]))
    assert_exact(sources)
    assert {(source.title, source.url) for source in sources} == {("MSA", "https://example.com/msa")}
    best = best_citation(sources)
    assert (TEXT[best.char_start : best.char_end], best.offsets_relative_to) == (best.evidence, None)


@extras
@pytest.mark.parametrize("metadata", [{"start_index": -1}, {}, {"start_index": 7, "row": 3}])
def test_an_unknown_start_gives_offsets_in_the_chunk_and_says_so(metadata):
    chunk = f"An opening sentence. {CLAIM}"
    best = best_citation(from_langchain([document(chunk, source="msa", **metadata)]))
    assert chunk[best.char_start : best.char_end] == best.evidence
    assert b'"offsets_relative_to":"chunk"' in encode(best)


@extras
def test_chunks_of_a_page_count_from_that_page_and_say_so():
    pages = [document("A cover. " * 50, **PYPDF), document(TEXT, **PYPDF | {"page": 4, "page_label": "3"})]
    best = best_citation(from_langchain(split(pages)))
    assert (TEXT[best.char_start : best.char_end], best.offsets_relative_to) == (best.evidence, "page")
    assert (best.source_id, best.location.page, best.location.page_label) == ("docs/msa.pdf", 5, "3")


@extras
@pytest.mark.parametrize(
    ("metadata", "first_page", "page"),
    [
        (PYPDF, None, 1),
        ({"file_path": "a.pdf", "total_pages": 9, "page": 2.0}, None, 3),
        ({"source": "a.pdf", "page": 2}, None, 2),
        ({"source": "a.pdf", "page": "2", "total_pages": 9}, None, 2),
        ({"source": "a.pdf", "page": 2}, 0, 3),
        (PYPDF | {"page": 2}, 1, 2),
        ({"page_number": 2}, None, 2),
        ({"source": "a.pdf"}, 0, None),
    ],
)
def test_pages_are_shifted_only_for_loaders_known_to_count_from_zero(metadata, first_page, page):
    given = document(**metadata)
    assert from_langchain([given], first_page=first_page)[0].metadata.get("page") == page
    assert given.metadata == metadata


@extras
def test_sub_chunks_that_carry_their_parents_start_lose_it():
    parents = split([document(TEXT, source="msa")], size=600)
    children = split(parents, starts=False)
    assert {source.offsets_relative_to for source in from_langchain(children[:3])} == {"chunk"}
    assert_exact(from_langchain(children, originals={"msa": TEXT}))


@extras
def test_a_repeated_passage_is_not_given_the_first_copys_place():
    chunks = [document("Yes.", source="d", start_index=start) for start in (-1, 9)]
    sources = from_langchain(chunks, originals={"d": "Yes. No. Yes."})
    assert [(each.doc_char_start, each.offsets_relative_to) for each in sources] == [
        (None, "chunk"),
        (9, None),
    ]


@extras
def test_langchain_ids_titles_and_scored_results():
    scored = (document(id="c1", source=PurePosixPath("docs/msa.txt"), matter=12), 0.9)
    [source] = from_langchain([scored])
    assert (source.id, source.chunk_id, source.title, source.url) == ("docs/msa.txt", "c1", "msa.txt", None)
    assert from_langchain([scored], id_key="matter")[0].id == "12"
    one, same, other = from_langchain([document("One."), document("One."), document("Other.")])
    assert one.id == same.id != other.id
    with pytest.raises(ValueError, match="no 'mater'"):
        from_langchain([scored], id_key="mater")


@extras
def test_llamaindex_nodes_cite_the_original_document():
    from llama_index.core.schema import NodeWithScore

    nodes = llama_nodes({"text": TEXT, "id_": "msa", "metadata": {"file_name": "msa.txt"}})
    sources = from_llamaindex([NodeWithScore(node=node, score=0.5) for node in nodes])
    assert_exact(sources)
    assert [(each.id, each.chunk_id, each.title) for each in sources] == [
        ("msa", node.node_id, "msa.txt") for node in nodes
    ]
    best = best_citation(sources)
    assert (TEXT[best.char_start : best.char_end], best.offsets_relative_to) == (best.evidence, None)


@extras
def test_a_llamaindex_page_label_is_a_position_only_on_request():
    nodes = llama_nodes({"text": TEXT, "metadata": {"file_name": "msa.pdf", "page_label": "7"}})
    source = from_llamaindex(nodes)[1]
    assert (source.id, source.offsets_relative_to, source.metadata.get("page")) == ("msa.pdf", "page", None)
    assert from_llamaindex(nodes, pages_from_labels=True)[1].metadata["page"] == 7


@extras
def test_the_page_of_a_pymupdf_node():
    nodes = llama_nodes(
        {"text": "Text.", "metadata": {"file_path": "a/m.pdf", "total_pages": 9, "source": "3"}}
    )
    [source] = from_llamaindex(nodes)
    assert (source.id, source.title, source.metadata["page"]) == ("a/m.pdf", "m.pdf", 3)


@extras
def test_the_leaves_of_a_hierarchy_do_not_pass_for_chunks_of_the_document():
    from llama_index.core import Document
    from llama_index.core.node_parser import HierarchicalNodeParser, get_leaf_nodes

    levels = {"large": llama_splitter(120), "small": llama_splitter(40)}
    parser = HierarchicalNodeParser.from_defaults(node_parser_ids=list(levels), node_parser_map=levels)
    leaves = get_leaf_nodes(parser.get_nodes_from_documents([Document(text=TEXT, id_="msa")]))
    assert TEXT[leaves[-1].start_char_idx : leaves[-1].end_char_idx] != leaves[-1].text
    assert from_llamaindex(leaves[-1:])[0].offsets_relative_to == "chunk"
    assert_exact(from_llamaindex(leaves, originals={"msa": TEXT}))


@extras
def test_a_node_whose_text_was_replaced_loses_its_start():
    node = llama_nodes({"text": TEXT})[2]
    node.set_content(f"A wider window. {node.text}")
    assert from_llamaindex([node])[0].offsets_relative_to == "chunk"
