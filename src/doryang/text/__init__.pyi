from .asides import asks_back as asks_back, find_asides as find_asides
from .citations import (
    ChunkNames as ChunkNames,
    Citation as Citation,
    file_sections as file_sections,
    read_citations as read_citations,
)
from .courtesies import is_courtesy as is_courtesy
from .languages import foreign_language as foreign_language, is_german as is_german
from .layout import (
    Sentence as Sentence,
    decoded as decoded,
    read_sentences as read_sentences,
)
from .lexicon import (
    CONJUNCTIONS as CONJUNCTIONS,
    CONTRASTS as CONTRASTS,
    MODAL_WORDS as MODAL_WORDS,
)
from .messages import (
    passwords_in as passwords_in,
    possible_secrets as possible_secrets,
    shortened as shortened,
    without_secrets as without_secrets,
)
from .numbers import join_groups as join_groups
from .placeholders import (
    PLACEHOLDER as PLACEHOLDER,
    PLACEHOLDER_OR_PSEUDONYM as PLACEHOLDER_OR_PSEUDONYM,
    USER as USER,
    HashedValue as HashedValue,
    is_masked as is_masked,
)
from .quantities import Quantity as Quantity, in_one_spelling as in_one_spelling
from .redaction import (
    SECRET_FIELD as SECRET_FIELD,
    Redactor as Redactor,
    without_values as without_values,
)
from .redaction.redactor import map_texts as map_texts
from .redaction.samples import SampleRedactor as SampleRedactor
from .refusals import (
    agrees_with_none as agrees_with_none,
    is_bare_none as is_bare_none,
    is_non_answer as is_non_answer,
    is_referral as is_referral,
    is_refusal as is_refusal,
    is_yes_or_no as is_yes_or_no,
    split_at_but as split_at_but,
)
from .sentences import Span as Span, split_sentences as split_sentences
from .terms import (
    CHARACTER as CHARACTER,
    FUNCTION as FUNCTION,
    NAME as NAME,
    NEGATED as NEGATED,
    NEGATION as NEGATION,
    NUMBER as NUMBER,
    PAUSE as PAUSE,
    TRAILING_NEGATION as TRAILING_NEGATION,
    WORD as WORD,
    Term as Term,
    forms_in_terms as forms_in_terms,
    forms_of as forms_of,
    is_identifier as is_identifier,
    keys_of as keys_of,
    terms_of as terms_of,
    weight_of as weight_of,
)
from .thinking import blank_thinking as blank_thinking, without_thinking as without_thinking
from .tokens import (
    question_key as question_key,
    tokens_of as tokens_of,
    without_currencies as without_currencies,
)
