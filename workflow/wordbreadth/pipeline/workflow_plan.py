"""Every job of a config file, under the wildcards of its rule."""

from collections import Counter
from itertools import batched
from pathlib import Path
from typing import Any

from wordbreadth.config.datasets import WORDNETS
from wordbreadth.config.display_paths import shorten_config_paths
from wordbreadth.config.options import StudyOptions, WordOptions
from wordbreadth.config.study import Study
from wordbreadth.errors import InputError
from wordbreadth.evaluation.experiments.base import Experiment, select_conditions
from wordbreadth.pipeline.plan import Plan, PlannedJob
from wordbreadth.pipeline.resolve import Pair, resolve_pairs, resolve_sampling, resolve_vocabulary
from wordbreadth.pipeline.tasks import ExperimentTask, PairSampleTask, PairTableTask, SampleTask
from wordbreadth.pipeline.workflow_config import AcrossOptions, ConditionOptions, SampledPairOptions, WorkflowConfig
from wordbreadth.report.run import Condition, Family, Run
from wordbreadth.storage.paths import PROJECT_STORE

_MAX_SINGLE_PAIR_JOBS = 12  # up to this many named pairs are a job each


class WorkflowPlan(Plan):
    config: WorkflowConfig

    def __init__(self, config: WorkflowConfig) -> None:
        super().__init__(config)
        self.sample_tasks: dict[tuple[str, str], SampleTask] = {}  # by corpus and model
        self.pair_sample_tasks: dict[tuple[str, str], PairSampleTask] = {}
        self.pair_table_jobs: dict[tuple[str, str, int], PlannedJob[PairTableTask]] = {}  # by corpus, model and job
        self.study_jobs: dict[tuple[str, int], PlannedJob[Study]] = {}  # by name and job; named pairs too
        self.experiment_jobs: dict[tuple[str, str, int], PlannedJob[ExperimentTask]] = {}  # by kind, name and job
        self._condition_words: dict[tuple[str, str], WordOptions] = {}
        self._families: list[Family] = []
        self._index_counts: Counter[tuple[str, ...]] = Counter()

        for condition in config.list_conditions():
            self._add_condition(condition)
        for across in config.across:
            self._add_across(across)
        for name in config.studies:
            self._add_study(name)
        if config.sampled_pairs:
            self._add_sampled_pairs(config.sampled_pairs)
        for kind, entry in config.experiments:
            for experiment in entry if isinstance(entry, list) else filter(None, [entry]):
                self._add_experiment(kind, experiment)

        self.run = Run(
            conditions=[Condition(corpus, model) for corpus, model in self.sample_tasks],
            families=self._families,
            alpha=config.test.alpha,
            seed=config.seed,
            provenance={
                "seed": config.seed,
                "config": shorten_config_paths(config.model_dump(mode="json", exclude={"compute"})),
                "corpora": {name: corpus.provenance for name, corpus in self.corpora.items()},
            },
        )

    def get_wordnet(self, corpus: str) -> str | None:
        return WORDNETS.get(self.get_language(corpus)) if self.config.senses else None

    def list_stored_paths(self) -> list[Path]:
        """Return the files and directories of the store that this config needs."""
        paths = [PROJECT_STORE.get_corpus(name).directory for name in self.corpora]
        for model in self.models.values():
            paths += [PROJECT_STORE.vectors / name for name in model.list_directory_names()]
        return paths + self.run.list_inputs()

    def _list_word_options(self, corpus: str) -> list[WordOptions]:
        conditions = [condition for condition in self.config.conditions if condition.corpus == corpus]
        return [*super()._list_word_options(corpus), *(condition.words for condition in conditions)]

    def _add_condition(self, options: ConditionOptions) -> None:
        config, corpus = self.config, options.corpus
        # Every key counts as set, so that no default of a study replaces one of the ranking's.
        words = WordOptions(**dict(config.words.merge(options.words)))
        for model in self._add_condition_models(options):
            if (corpus, model) in self.sample_tasks:
                raise InputError(f"the condition {corpus}/{model} is listed twice")
            self._condition_words[corpus, model] = words
            self.sample_tasks[corpus, model] = SampleTask(
                resolve_vocabulary(words, self.get_language(corpus)),
                resolve_sampling(words, config.seed),
                config.compute.occurrences_per_job,
            )
            self._add_named_pairs("named", [corpus], model, config.pairs if options.pairs is None else options.pairs)

    def _add_condition_models(self, options: ConditionOptions) -> list[str]:
        """With no `models`, a corpus takes its own default, and that of each comparison `across` that it is in."""
        if names := [options.model] if options.model else list(self.config.models):
            return [self.add_model(name) for name in names]
        comparisons = [across.corpora for across in self.config.across if options.corpus in across.corpora]
        return list(dict.fromkeys(self.add_model(None, corpora) for corpora in [(options.corpus,), *comparisons]))

    def _add_across(self, options: AcrossOptions) -> None:
        corpora = first, second = list(options.corpora)
        context = f"across {first} and {second} ({', '.join(map(self.get_language, corpora))})"
        shared_models = [m for corpus, m in self.sample_tasks if corpus == first and (second, m) in self.sample_tasks]
        if len(set(options.model)) > 1 or not shared_models or not set(options.model) <= set(shared_models):
            raise InputError(
                f"{context}: pairs across different models are refused, as their breadths are on different scales; "
                "give both corpora a condition with the same model"
            )
        if not (options.pairs or options.scan):
            raise InputError(f"{context}: give `pairs`, or `scan: true`")
        for model in options.model[:1] or shared_models:
            self._add_named_pairs("cross_lingual", corpora, model, options.pairs)
            if options.scan:
                study = self._resolve_ranked_study(StudyOptions(scan=True), corpora, model)
                name = "+".join(["scan", *corpora, model])
                job = self._add_study_job(name, PlannedJob(corpora, model, study))
                self._add_family("scan", corpora, model, [PROJECT_STORE.get_study_results(name, job)])

    def _add_named_pairs(self, kind: str, corpora: list[str], model: str, pair_list: list[Pair] | str) -> None:
        pairs = resolve_pairs(pair_list, self.get_language(corpora[0]), self.get_language(corpora[-1]))
        if not pairs:
            return
        study = self._resolve_pair_study(corpora, model)
        name = "+".join([*corpora, model])
        pairs_per_job = 1 if len(pairs) <= _MAX_SINGLE_PAIR_JOBS else self.config.test.pairs_per_job
        job_paths = []
        for batch in batched(pairs, pairs_per_job, strict=False):
            job = self._add_study_job(name, PlannedJob(corpora, model, study.model_copy(update={"pairs": list(batch)})))
            job_paths.append(PROJECT_STORE.get_named_pair_results(name, job))
        self._add_family(kind, corpora, model, job_paths)

    def _add_sampled_pairs(self, options: SampledPairOptions) -> None:
        pairs_per_job = self.config.test.pairs_per_job
        for corpus, model in select_conditions(options.conditions, list(self.sample_tasks)):
            self.pair_sample_tasks[corpus, model] = PairSampleTask(options.gaps, options.pairs, self.config.seed)
            study = self._resolve_pair_study([corpus], model)
            job_paths = []
            for job, start in enumerate(range(0, len(options.gaps) * options.pairs, pairs_per_job)):
                task = PairTableTask(study, start, start + pairs_per_job)
                self.pair_table_jobs[corpus, model, job] = PlannedJob([corpus], model, task)
                job_paths.append(Condition(corpus, model).paths.get_sampled_pair_results(job))
            self._add_family("sampled", [corpus], model, job_paths)

    def _add_study(self, name: str) -> None:
        try:
            job = self.plan_study(name)
        except InputError as error:
            raise InputError(f"studies.{name}: {error}") from None
        path = PROJECT_STORE.get_study_results(name, self._add_study_job(name, job))
        family = Family(
            kind="study",
            corpora=job.corpora,
            model=job.model,
            name=name,
            options={"usage_graph": self.config.studies[name].usage_graph},
            job_paths=[path],
            summary_path=path,  # one job has the whole family of tests
        )
        self._families.append(family)

    def _add_experiment(self, kind: str, experiment: Experiment) -> None:
        options = experiment.model_dump(mode="json")
        sampling = resolve_sampling(self.config.words, self.config.seed)
        for corpora, model_name in experiment.select_subjects(list(self.sample_tasks)):
            wordnet = self.get_wordnet(corpora[0]) if experiment.NEEDS_SENSES else None
            if experiment.NEEDS_SENSES and not wordnet:
                raise InputError(f"{kind} needs sense counts, and there are none for {corpora[0]} (see `senses`)")
            model = self.add_model(model_name, corpora)
            name = "+".join([*corpora, model])
            job_paths = []
            if experiment.RULE:
                for parameters in experiment.plan_jobs(self.config.test):
                    job = self._allocate_index("experiment", kind, name)
                    task = ExperimentTask(kind, options, parameters, model, sampling)
                    self.experiment_jobs[kind, name, job] = PlannedJob(corpora, model, task, wordnet)
                    job_paths.append(PROJECT_STORE.get_experiment_results(kind, name, job))
            else:
                job_paths.append(Condition(corpora[0], model).paths.ranking)
            self._add_family(kind, corpora, model, job_paths, options, "parquet")

    def _resolve_ranked_study(self, options: StudyOptions, corpora: list[str], model: str) -> Study:
        """Return a study in which each corpus is sampled as its ranking is, and so shares the ranking's vectors."""
        study = self._resolve_study(options, self._condition_words[corpora[0], model], corpora)
        study.second_sampling = self.sample_tasks[corpora[-1], model].sampling
        return study

    def _resolve_pair_study(self, corpora: list[str], model: str) -> Study:
        """Return a comparison of two terms, for its jobs to fill in."""
        study = self._resolve_ranked_study(StudyOptions(compare=["x", "y"]), corpora, model)
        study.terms = []
        return study

    def _add_study_job(self, name: str, job: PlannedJob[Study]) -> int:
        index = self._allocate_index("study", name)
        self.study_jobs[name, index] = job
        return index

    def _add_family(
        self,
        kind: str,
        corpora: list[str],
        model: str,
        job_paths: list[Path],
        options: dict[str, Any] | None = None,
        extension: str = "json",
    ) -> None:
        name = "+".join([*corpora, model])
        summary_path = PROJECT_STORE.get_summary(kind, name, self._allocate_index("summary", kind, name), extension)
        family = Family(
            kind=kind,
            corpora=corpora,
            model=model,
            options=options or {},
            job_paths=job_paths,
            summary_path=summary_path,
        )
        self._families.append(family)

    def _allocate_index(self, *key: str) -> int:
        """Return the next index under `key`. Several entries of a config can have the same corpora and model."""
        self._index_counts[key] += 1
        return self._index_counts[key] - 1
