from .api import (
    acompare_judges as acompare_judges,
    calibrate as calibrate,
    compare_judges as compare_judges,
    estimate_candidate_cost as estimate_candidate_cost,
    fit_panel_weights as fit_panel_weights,
    write_sheet as write_sheet,
)
from .audit.api import (
    aaudit_judge as aaudit_judge,
    audit_judge as audit_judge,
    audit_pairs as audit_pairs,
    estimate_audit_cost as estimate_audit_cost,
)
from .audit.records import Audit as Audit
from .current import current_calibration as current_calibration
from .label_files import draw_positions as draw_positions
from .labels import (
    draw_hash as draw_hash,
    item_hashes as item_hashes,
    population_hash as population_hash,
    why_no_labels as why_no_labels,
)
from .records import (
    Calibration as Calibration,
    Improvement as Improvement,
    PanelWeights as PanelWeights,
)
from .review_queue import (
    ENTRY_COLUMNS as ENTRY_COLUMNS,
    QueueEntry as QueueEntry,
    StoredEntry as StoredEntry,
    entry_from as entry_from,
    with_queue_probabilities as with_queue_probabilities,
)
