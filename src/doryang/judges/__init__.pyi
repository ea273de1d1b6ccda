from .builtin import BuiltinJudge as BuiltinJudge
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
    Member as Member,
    check_independence as check_independence,
    declared_family as declared_family,
    family_of as family_of,
)
from .function_hashes import function_hash as function_hash
from .functions import FunctionJudge as FunctionJudge, RubricFunction as RubricFunction
from .llm.asking import (
    Asker as Asker,
    both as both,
    numbered_sections as numbered_sections,
    outcome as outcome,
    together as together,
)
from .llm.judge import ModelJudge as ModelJudge
from .llm.prompt_files import copy_prompts as copy_prompts, load_prompts as load_prompts
from .llm.replies import TEXT as TEXT, numbered as numbered, one_of as one_of, record as record
from .local import LocalEmbedder as LocalEmbedder, LocalJudge as LocalJudge
from .protocol import PREFERENCE as PREFERENCE, Judge as Judge, Selective as Selective
from .stand_ins import StandIns as StandIns
from .versions import declared_version as declared_version
