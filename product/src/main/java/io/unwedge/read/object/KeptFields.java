package io.unwedge.read.object;

import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * The fields worth keeping of any API object. It is one shape for all kinds, since an object may name its kind last.
 * Everything else is skipped unbuilt, which keeps big dumps cheap and Secret data and environment values out of memory.
 */
public final class KeptFields {
    private static final KeptFields EVERYTHING = new KeptFields(null);
    private static final String CONDITIONS =
            "conditions { type status reason message lastTransitionTime lastHeartbeatTime scheduled }";
    private static final String CONTAINERS =
            "{ name volumeMounts { name readOnly mountPath subPath subPathExpr } volumeDevices { name }"
                    + " resources { requests } ports { hostPort hostIP protocol } restartPolicy }";
    private static final String STATUSES = "{ name state lastState restartCount containerID }";

    /** A bare name keeps the whole value, a star every field not named, and empty braces only that the value is there. */
    public static final KeptFields OBJECT = parse(List.of("""
            kind apiVersion
            metadata { name namespace uid resourceVersion creationTimestamp deletionTimestamp deletionGracePeriodSeconds
              finalizers labels annotations continue selfLink ownerReferences { kind name uid controller }
              managedFields { manager time subresource } }
            spec { containers %s initContainers %s ephemeralContainers %s nodeName restartPolicy
              volumes { * projected { sources { configMap { name optional } secret { name optional } } } }
              nodeSelector terminationGracePeriodSeconds securityContext { fsGroup fsGroupChangePolicy } hostNetwork
              affinity { nodeAffinity { requiredDuringSchedulingIgnoredDuringExecution }
                podAffinity { requiredDuringSchedulingIgnoredDuringExecution }
                podAntiAffinity { requiredDuringSchedulingIgnoredDuringExecution } }
              topologySpreadConstraints priority preemptionPolicy overhead
              tolerations { key operator value effect tolerationSeconds } unschedulable taints providerID
              volumeName storageClassName accessModes volumeMode resources selector capacity claimRef nodeAffinity
              persistentVolumeReclaimPolicy mountOptions %s attacher source drivers attachRequired fsGroupPolicy dataSource dataSourceRef
              holderIdentity renewTime leaseDurationSeconds replicas parallelism strategy { type rollingUpdate }
              template { spec { nodeName } } backoffLimit backoffLimitPerIndex podFailurePolicy suspend
              ttlSecondsAfterFinished
              nodeID failedAt accessMode }
            status { phase reason message startTime %s containerStatuses %s initContainerStatuses %s
              volumesAttached { name } volumesInUse addresses nodeInfo { kubeletVersion bootID systemUUID osImage }
              capacity { storage } allocatable allocatedResourceStatuses lastPhaseTransitionTime attached attachError detachError
              readyReplicas ready numberReady desiredNumberScheduled failed uncountedTerminatedPods
              state robustness currentNodeID kubernetesStatus { pvName namespace pvcName lastPVCRefAt }
              ceph { health lastChecked details } readyToUse restoreSize error { message } }
            provisioner parameters volumeBindingMode allowVolumeExpansion
            involvedObject regarding reason message note type count deprecatedCount series source deprecatedSource
            firstTimestamp lastTimestamp deprecatedFirstTimestamp deprecatedLastTimestamp eventTime
            reportingComponent reportingController reportingInstance
            """.formatted(
                            CONTAINERS,
                            CONTAINERS,
                            CONTAINERS,
                            String.join(" ", VolumeSources.TYPES),
                            CONDITIONS,
                            STATUSES,
                            STATUSES)
                    .strip()
                    .split("\\s+"))
            .iterator());

    private final @Nullable Map<String, KeptFields> fields;
    private final @Nullable KeptFields others;

    private KeptFields(@Nullable Map<String, KeptFields> fields) {
        this.fields = fields;
        others = fields == null ? null : fields.get("*");
    }

    private static KeptFields parse(Iterator<String> words) {
        Map<String, KeptFields> fields = new HashMap<>();
        String last = "";
        while (words.hasNext()) {
            String word = words.next();
            if (word.equals("}")) {
                break;
            } else if (word.equals("{")) {
                fields.put(last.intern(), parse(words));
            } else {
                fields.put(word.intern(), EVERYTHING);
                last = word;
            }
        }
        return new KeptFields(fields);
    }

    /** The shape of a field's value, or of each item of it; null if the field is not wanted. */
    public @Nullable KeptFields field(String name) {
        return fields == null ? this : fields.getOrDefault(name, others);
    }

    public boolean presenceOnly() {
        return fields != null && fields.isEmpty();
    }
}
