"""The rubrics that every language-model judge offers. A `[[rubrics]]` table may replace one."""

from doryang.records.settings import RubricSettings

BUILT_IN_RUBRICS: tuple[RubricSettings, ...] = (
    RubricSettings(
        name="completeness",
        criteria="Does the answer cover every part of what the question asks? "
        "Count the parts that were asked for, not the details that were added.",
        levels=(
            "It covers nothing that was asked, or declines.",
            "It touches on the question but misses its main point.",
            "It covers the main point but leaves out another part that was asked for.",
            "It covers every part, one of them too thinly to rely on.",
            "It covers every part; the asker need not ask again.",
        ),
    ),
    RubricSettings(
        name="clarity",
        criteria="Can the person who asked understand the answer on one reading? "
        "Whether it is true or complete does not matter here.",
        levels=(
            "It is incoherent, or contradicts itself.",
            "Its point has to be guessed from vague, tangled or unexplained wording.",
            "Its point can be found, but takes a second reading.",
            "It is clear apart from a small ambiguity or an unexplained term.",
            "Its point is plain at once, in a sensible order and in words that the asker knows.",
        ),
    ),
    RubricSettings(
        name="helpfulness",
        criteria="How far does the answer take the person towards what they are trying to do?",
        levels=(
            "It gives them nothing to go on, or leads them astray.",
            "It gives generalities, or only says where else to ask.",
            "It helps in part; they must still find out something essential.",
            "It meets their need, with a small step left for them to work out.",
            "It meets their need directly, in a form that they can use as it is.",
        ),
    ),
    RubricSettings(
        name="tone",
        criteria="Is the answer's manner respectful, and suited to the question and the mood of "
        "the person asking? A plain answer to a plain question needs no pleasantries.",
        levels=(
            "It is rude, mocking or hostile.",
            "It is dismissive or condescending, or blames the asker.",
            "It is civil but ill-suited: cold towards distress, flippant, preachy or gushing.",
            "It is suitable, with a small lapse in register.",
            "It is respectful and natural, and suits the situation throughout.",
        ),
    ),
)
