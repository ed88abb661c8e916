"""Run a study."""

from collections.abc import Sequence

from wordbreadth.analysis.baselines import estimate_language_baselines
from wordbreadth.analysis.design import Design, build_design
from wordbreadth.analysis.findings import AnyFinding
from wordbreadth.analysis.scan import scan_vocabulary
from wordbreadth.analysis.terms import Detail, analyze_terms
from wordbreadth.config.study import Study
from wordbreadth.embedding.store.vector_store import VectorStore
from wordbreadth.sampling.stored_corpus import StoredCorpus
from wordbreadth.sampling.terms import Term, parse_term


def run_study(corpora: Sequence[StoredCorpus], study: Study, store: VectorStore) -> list[AnyFinding]:
    """Return the finding of a scan or of the study's terms, or a finding for each of its pairs."""
    design = build_design(corpora, study)
    if study.kind == "scan":
        return [scan_vocabulary(design, store)]
    if study.pairs:
        term_tuples = [_parse_terms(design, pair) for pair in study.pairs]
    else:
        term_tuples = [_parse_terms(design, study.terms)]
    detail = Detail.CONCORDANCE if len(term_tuples) == 1 else Detail.REASONS
    return list(analyze_terms(design, term_tuples, store, estimate_language_baselines(design, store), detail))


def _parse_terms(design: Design, texts: Sequence[str]) -> tuple[Term, ...]:
    """Return a term for each part of `design`, from one text for all parts or one for each."""
    return tuple(parse_term(texts[index % len(texts)], part.corpus.language) for index, part in enumerate(design.parts))
