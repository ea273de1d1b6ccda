from .agreement import (
    Flags as Flags,
    auroc as auroc,
    balanced_interval as balanced_interval,
    best_threshold as best_threshold,
    held_out_calls as held_out_calls,
    kappa as kappa,
    spearman as spearman,
    spearman_interval as spearman_interval,
)
from .clustering import (
    Dense as Dense,
    Indices as Indices,
    Vectors as Vectors,
    cluster as cluster,
    nearest as nearest,
    sums_by_label as sums_by_label,
    unit_rows as unit_rows,
)
from .cusum import (
    USUAL_NOISE as USUAL_NOISE,
    Array as Array,
    accumulate as accumulate,
    daily_noise as daily_noise,
    dispersion_within as dispersion_within,
    evidence as evidence,
    fall_evidence as fall_evidence,
    moments as moments,
    peaks as peaks,
    steadied as steadied,
)
from .dependence import clump_size as clump_size
from .differences import difference_intervals as difference_intervals
from .drift import (
    Grouping as Grouping,
    Move as Move,
    Outcome as Outcome,
    compare_mixes as compare_mixes,
    membership as membership,
    thinned as thinned,
)
from .group_contrasts import (
    Codes as Codes,
    coded as coded,
    contrasts as contrasts,
    critical_z as critical_z,
    levels as levels,
)
from .grouped import (
    Clusters as Clusters,
    cluster_means as cluster_means,
    number_clusters as number_clusters,
)
from .intervals import (
    Z_95 as Z_95,
    Floats as Floats,
    interval_around as interval_around,
    mean_interval as mean_interval,
    weighted_mean as weighted_mean,
    wilson_interval as wilson_interval,
)
from .percentiles import (
    percentile_interval as percentile_interval,
    weighted_percentile as weighted_percentile,
)
from .permutation import adjusted_p_values as adjusted_p_values
from .power import (
    FALSE_ALARMS as FALSE_ALARMS,
    FEWEST as FEWEST,
    POWER as POWER,
    sample_size as sample_size,
    scores_needed as scores_needed,
)
from .ppi import FEWEST_LABELS as FEWEST_LABELS, powered_interval as powered_interval
from .sampling import (
    effective_count as effective_count,
    inclusion_probabilities as inclusion_probabilities,
    systematic_sample as systematic_sample,
)
