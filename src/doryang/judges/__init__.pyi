from . import llm as llm
from .builtin import BuiltinJudge as BuiltinJudge
from .builtin.statements import read_statements as read_statements
from .checks import (
    TOO_LARGE as TOO_LARGE,
    checked_judge as checked_judge,
    checked_preference as checked_preference,
    checked_verdicts as checked_verdicts,
)
from .embedders import DeferredEmbedder as DeferredEmbedder, UnloadedEmbedder as UnloadedEmbedder
from .families import (
    Independence as Independence,
    Member as Member,
    check_independence as check_independence,
    declared_family as declared_family,
    family_of as family_of,
)
from .function_hashes import function_hash as function_hash
from .functions import FunctionJudge as FunctionJudge, RubricFunction as RubricFunction
from .llm import ModelJudge as ModelJudge
from .llm.asking import Asker as Asker, both as both, outcome as outcome, together as together
from .llm.messages import numbered_sections as numbered_sections
from .llm.prompt_files import load_prompts as load_prompts
from .llm.schemas import TEXT as TEXT, numbered as numbered, one_of as one_of, record as record
from .local import LocalEmbedder as LocalEmbedder, LocalJudge as LocalJudge
from .prose import plain_answer as plain_answer, without_marks as without_marks
from .protocol import PREFERENCE as PREFERENCE, Judge as Judge, Selective as Selective
from .similarity import SimilarityJudge as SimilarityJudge
from .stand_ins import StandIns as StandIns
from .versions import declared_version as declared_version
