/** The feature gates of the pinned Kueue. It exits on a name that it does not know. */

function words(text: string): string[] {
  return text.trim().split(/\s+/);
}

export const NEW_IN_0_17 = words(`
  AdmissionGatedBy AssignQueueLabelsForPods CleanupProvisioningRequestsOnEviction CustomMetricLabels
  DRAExtendedResources DeferRayServiceFinalizationForRedisCleanup ElasticJobsViaWorkloadSlicesWithTAS
  FastQuotaReleaseInPodIntegration MultiKueueOrchestratedPreemption PriorityBoost SkipReassignmentForPodOwnedWorkloads
  SparkApplicationIntegration TASCacheNodeMatchResults TASCachingRemainingResources TASMultiLayerTopology
  TASRecomputeAssignmentWithinSchedulingCycle TASReplaceNodeDueToNotReadyOverFixedTime VectorizedResourceRequests
  WorkloadIdentifierAnnotations`);

/** Of the later gates, the one that Flotilla sets. */
export const NEW_IN_0_18 = "ConcurrentAdmission";

/** Since 0.17, these cannot be turned off. */
export const LOCKED = words(`
  HierarchicalCohorts LendingLimit LocalQueueDefaulting MultiKueueBatchJobWithManagedBy ObjectRetentionPolicies
  PropagateBatchJobLabelsToWorkload SanitizePodSets`);

export const GATES = [
  ...NEW_IN_0_17,
  ...LOCKED,
  ...words(`
  AdmissionFairSharing DynamicResourceAllocation ElasticJobsViaWorkloadSlices FailureRecoveryPolicy
  FairSharingPreemptWithinNominal FairSharingPrioritizeNonBorrowing FinishOrphanedWorkloads FlavorFungibility
  LocalQueueMetrics ManagedJobsNamespaceSelectorAlwaysRespected MultiKueue MultiKueueAdaptersForCustomJobs
  MultiKueueAllowInsecureKubeconfigs MultiKueueClusterProfile MultiKueueRedoAdmissionOnEvictionInWorker
  MultiKueueWaitForWorkloadAdmitted PartialAdmission PrioritySortingWithinCohort ReclaimablePods
  RejectUpdatesToCQWithInvalidOnFlavors RemoveFinalizersWithStrictPatch SchedulerLongRequeueInterval
  SchedulerTimestampPreemptionBuffer SchedulingEquivalenceHashing ShortWorkloadNames
  SkipFinalizersForPodsSuspendedByParent TASBalancedPlacement TASFailedNodeReplacement TASFailedNodeReplacementFailFast
  TASHandleOverlappingFlavors TASProfileMixed TASReplaceNodeOnNodeTaints TASReplaceNodeOnPodTermination TLSOptions
  TopologyAwareScheduling VisibilityOnDemand WorkloadRequestUseMergePatch`),
];

const REPLACING = words(
  "TASFailedNodeReplacementFailFast TASReplaceNodeDueToNotReadyOverFixedTime TASReplaceNodeOnPodTermination",
);
const ON_WITH_TOPOLOGY = [
  ...REPLACING,
  ...words("TASFailedNodeReplacement TASProfileMixed TASReplaceNodeOnNodeTaints"),
];

/** For a gate, those that Kueue refuses without it. */
export const NEEDED_BY: Readonly<Record<string, readonly string[]>> = {
  DynamicResourceAllocation: ["DRAExtendedResources"],
  ElasticJobsViaWorkloadSlices: ["ElasticJobsViaWorkloadSlicesWithTAS"],
  TASFailedNodeReplacement: REPLACING,
  TopologyAwareScheduling: [
    ...ON_WITH_TOPOLOGY,
    ...words(
      "ElasticJobsViaWorkloadSlicesWithTAS TASBalancedPlacement TASHandleOverlappingFlavors TASMultiLayerTopology",
    ),
  ],
};

/** Of the gates in `NEEDED_BY`. */
export const ON_BY_DEFAULT = ["TopologyAwareScheduling", ...ON_WITH_TOPOLOGY];
