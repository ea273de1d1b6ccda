from .agreement import (
    auroc as auroc,
    balanced_interval as balanced_interval,
    best_threshold as best_threshold,
    held_out_predictions as held_out_predictions,
    kappa as kappa,
    spearman as spearman,
    spearman_interval as spearman_interval,
)
from .arrays import (
    Array as Array,
    Clusters as Clusters,
    Dense as Dense,
    Flags as Flags,
    Floats as Floats,
    Indices as Indices,
    Vectors as Vectors,
    factorize as factorize,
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
    cusum_path as cusum_path,
    cusum_peaks as cusum_peaks,
    daily_noise as daily_noise,
    dispersion_within as dispersion_within,
    log_likelihood_ratio as log_likelihood_ratio,
    mean_and_dispersion as mean_and_dispersion,
    totals_without_changes as totals_without_changes,
    two_sample_log_ratio as two_sample_log_ratio,
)
from .drift import (
    GroupChange as GroupChange,
    Grouping as Grouping,
    MixComparison as MixComparison,
    clump_size as clump_size,
    compare_mixes as compare_mixes,
    membership as membership,
)
from .group_contrasts import (
    contrasts as contrasts,
    critical_z as critical_z,
    value_strata as value_strata,
)
from .intervals import (
    FEWEST_LABELS as FEWEST_LABELS,
    Z_95 as Z_95,
    cluster_means as cluster_means,
    difference_intervals as difference_intervals,
    effective_count as effective_count,
    mean_interval as mean_interval,
    mean_interval_from_sums as mean_interval_from_sums,
    number_clusters as number_clusters,
    percentile_interval as percentile_interval,
    ppi_interval as ppi_interval,
    weighted_mean as weighted_mean,
    weighted_percentile as weighted_percentile,
    wilson_interval as wilson_interval,
)
from .permutation import (
    adjusted_p_values as adjusted_p_values,
    whole_run_p_value as whole_run_p_value,
)
from .sampling import (
    FALSE_ALARMS as FALSE_ALARMS,
    FEWEST_SCORES as FEWEST_SCORES,
    POWER as POWER,
    cases_needed as cases_needed,
    inclusion_probabilities as inclusion_probabilities,
    sample_size as sample_size,
    scores_needed as scores_needed,
    systematic_sample as systematic_sample,
    thin_counts as thin_counts,
)
