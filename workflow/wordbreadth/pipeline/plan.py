"""The corpora, models and studies of a config. The commands, Python and the workflow all start here."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path

from wordbreadth.config.options import DEFAULT_MODEL, Config, CorpusOptions, ModelOptions, StudyOptions, WordOptions
from wordbreadth.config.study import Study
from wordbreadth.embedding.store.identity import ModelIdentity
from wordbreadth.errors import InputError
from wordbreadth.pipeline.corpora import CorpusPlan, plan_corpus
from wordbreadth.pipeline.resolve import resolve_model_identity, resolve_study


@dataclass(frozen=True)
class PlannedJob[Task]:
    """A task, with the names of the corpora, the model and the wordnet that it reads."""

    corpora: list[str]
    model: str
    task: Task
    wordnet: str | None = None


class Plan:
    def __init__(self, config: Config) -> None:
        self.config = config
        self.models: dict[str, ModelIdentity] = {}  # those that are in use
        self.corpora = {name: self._plan_corpus(name, options) for name, options in config.corpora.items()}

    def get_language(self, corpus: str) -> str:
        return _look_up(self.corpora, corpus, "corpus").language

    def set_language(self, corpus: str, language: str) -> None:
        """Plan a corpus again in another language. The default model follows it."""
        options = self.config.corpora[corpus].model_copy(update={"language": language})
        self.corpora[corpus] = self._plan_corpus(corpus, options)
        self.models.clear()

    def add_model(self, name: str | None, corpora: Sequence[str] = ()) -> str:
        """Resolve one of the config's models or, for None, the default for `corpora`. Return its key in `models`."""
        if name is None:
            return self._add_default_model(corpora)
        if name not in self.models:
            options = _look_up(self.config.models, name, "model")
            self.models[name] = resolve_model_identity(options, set(map(self.get_language, self.corpora)))
        return name

    def plan_study(self, name: str) -> PlannedJob[Study]:
        options = self.config.studies[name]
        corpora = options.corpus or list(self.corpora)
        if not options.corpus and len(corpora) > 1 and (options.by or options.over):
            raise InputError("say which `corpus`")
        study = self._resolve_study(options, self.config.words.merge(options.words), corpora)
        model = self.add_model(options.model or next(iter(self.config.models), None), corpora)
        return PlannedJob(corpora, model, study)

    def _plan_corpus(self, name: str, options: CorpusOptions) -> CorpusPlan:
        lemmatize = any(words.unit == "lemma" for words in self._list_word_options(name))
        return plan_corpus(options, lemmatize, self.config.compute.megabytes_per_job)

    def _resolve_study(self, options: StudyOptions, words: WordOptions, corpora: Sequence[str]) -> Study:
        return resolve_study(options, words, self.config.test, self.config.seed, list(map(self.get_language, corpora)))

    def _list_word_options(self, corpus: str) -> list[WordOptions]:
        """Return each way in which the corpus's words are counted."""
        studies = [study for study in self.config.studies.values() if not study.corpus or corpus in study.corpus]
        return [self.config.words, *(study.words for study in studies)]

    def _add_default_model(self, corpora: Sequence[str]) -> str:
        model = resolve_model_identity(ModelOptions(name=DEFAULT_MODEL), set(map(self.get_language, corpora)))
        name = Path(model.spec.name).name
        while name in self.config.models:
            name = f"{DEFAULT_MODEL}-{name}"
        self.models[name] = model
        return name


def _look_up[Value](values: Mapping[str, Value], name: str, kind: str) -> Value:
    if name not in values:
        raise InputError(f"there is no {kind} '{name}'; there is: {', '.join(values) or 'none'}")
    return values[name]
