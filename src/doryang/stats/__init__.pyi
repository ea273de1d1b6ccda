from .agreement import (
    auroc as auroc,
    balanced_interval as balanced_interval,
    best_threshold as best_threshold,
    held_out_calls as held_out_calls,
    kappa as kappa,
    spearman as spearman,
    spearman_interval as spearman_interval,
)
from .arrays import (
    Array as Array,
    Clusters as Clusters,
    Codes as Codes,
    Dense as Dense,
    Flags as Flags,
    Floats as Floats,
    Indices as Indices,
    Vectors as Vectors,
    coded as coded,
)
from .clustering import (
    cluster as cluster,
    nearest as nearest,
    sums_by_label as sums_by_label,
    to_dense as to_dense,
    unit_rows as unit_rows,
)
from .cusum import (
    USUAL_NOISE as USUAL_NOISE,
    accumulate as accumulate,
    daily_noise as daily_noise,
    dispersion_within as dispersion_within,
    evidence as evidence,
    fall_evidence as fall_evidence,
    moments as moments,
    peaks as peaks,
    steadied as steadied,
)
from .drift import (
    GroupChange as GroupChange,
    Grouping as Grouping,
    MixComparison as MixComparison,
    clump_size as clump_size,
    compare_mixes as compare_mixes,
    membership as membership,
)
from .group_contrasts import contrasts as contrasts, critical_z as critical_z, levels as levels
from .intervals import (
    FEWEST_LABELS as FEWEST_LABELS,
    Z_95 as Z_95,
    cluster_means as cluster_means,
    difference_intervals as difference_intervals,
    effective_count as effective_count,
    interval_around as interval_around,
    mean_interval as mean_interval,
    number_clusters as number_clusters,
    percentile_interval as percentile_interval,
    powered_interval as powered_interval,
    weighted_mean as weighted_mean,
    weighted_percentile as weighted_percentile,
    wilson_interval as wilson_interval,
)
from .permutation import adjusted_p_values as adjusted_p_values
from .sampling import (
    FALSE_ALARMS as FALSE_ALARMS,
    FEWEST as FEWEST,
    POWER as POWER,
    cases_needed as cases_needed,
    inclusion_probabilities as inclusion_probabilities,
    sample_size as sample_size,
    scores_needed as scores_needed,
    systematic_sample as systematic_sample,
    thin_counts as thin_counts,
)
