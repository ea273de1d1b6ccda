from .builtin.statements import read_statements as read_statements
from .case_text import plain_answer as plain_answer, without_marks as without_marks
from .checks import (
    TOO_LARGE as TOO_LARGE,
    checked_judge as checked_judge,
    checked_preference as checked_preference,
    checked_verdicts as checked_verdicts,
)
from .embedders import (
    DeferredEmbedder as DeferredEmbedder,
    SimilarityJudge as SimilarityJudge,
    UnloadedEmbedder as UnloadedEmbedder,
)
from .families import (
    Independence as Independence,
    PanelModel as PanelModel,
    check_independence as check_independence,
    declared_family as declared_family,
    family_of as family_of,
)
from .function_hashes import function_hash as function_hash
from .functions import FunctionJudge as FunctionJudge, MetricFunction as MetricFunction
from .llm.asking import (
    Asker as Asker,
    ask_halves as ask_halves,
    gather_or_cancel as gather_or_cancel,
    numbered_sections as numbered_sections,
    result_or_failure as result_or_failure,
)
from .llm.judge import ModelJudge as ModelJudge
from .llm.prompt_files import copy_prompts as copy_prompts, load_prompts as load_prompts
from .llm.replies import (
    TEXT_SCHEMA as TEXT_SCHEMA,
    enum_schema as enum_schema,
    numbered_keys as numbered_keys,
    object_schema as object_schema,
)
from .local.embedder import LocalEmbedder as LocalEmbedder
from .needs import downloads_for as downloads_for, extras_for as extras_for
from .protocol import PREFERENCE as PREFERENCE, Judge as Judge, SelectiveJudge as SelectiveJudge
from .registry import (
    JUDGE_KINDS as JUDGE_KINDS,
    JudgeInputs as JudgeInputs,
    JudgeKind as JudgeKind,
    check_name as check_name,
    kind_of as kind_of,
    verdicts_vary as verdicts_vary,
)
from .stand_ins import StandIns as StandIns
