from .api import calibrate as calibrate, write_sheet as write_sheet
from .audit.api import (
    Audit as Audit,
    aaudit_judge as aaudit_judge,
    audit_judge as audit_judge,
    audit_pairs as audit_pairs,
    estimate_audit_cost as estimate_audit_cost,
)
from .current import current_calibration as current_calibration
from .improve_api import (
    acompare_judges as acompare_judges,
    compare_judges as compare_judges,
    estimate_candidate_cost as estimate_candidate_cost,
    fit_panel_weights as fit_panel_weights,
)
from .improve_records import Improvement as Improvement, PanelWeights as PanelWeights
from .labelled import (
    draw_of as draw_of,
    item_of as item_of,
    items_of as items_of,
    population_of as population_of,
)
from .queued import (
    ENTRY_COLUMNS as ENTRY_COLUMNS,
    Entry as Entry,
    StoredEntry as StoredEntry,
    entry_from as entry_from,
)
from .reached import as_reached as as_reached
from .sheets import draw_positions as draw_positions
