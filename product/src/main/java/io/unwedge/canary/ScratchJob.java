package io.unwedge.canary;

import io.unwedge.snapshot.Kind;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.ObjectRef;
import io.unwedge.snapshot.Uid;
import io.unwedge.snapshot.Volume;
import java.util.UUID;
import java.util.regex.Pattern;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * The one object that the canary creates for a node, made so that Kubernetes cleans up after a run that is killed.
 *
 * <p>The Job ends by its deadline at the latest, and is then deleted by its time to live. It owns its pod, and the pod owns its claim,
 * which is a generic ephemeral volume. The pod has no grace period, so removing it does not wait for a kubelet that hears nothing.
 */
record ScratchJob(CanarySettings settings, NodeName node, String name) {
    static final String LABEL = "unwedge.io/canary";
    static final String CONTAINER = "canary";

    private static final String VOLUME = "scratch";
    private static final Pattern CLAIM = Pattern.compile("unwedge-canary-[0-9a-f]{12}-[a-z0-9]{5}-" + VOLUME);
    private static final int NOBODY = 65532;

    /** A live run sees within a second that the pod has finished. */
    private static final int SECONDS_TO_LIVE = 30;

    /**
     * The token is {@code $0}. The pod restarts in place after a failure, since the rules do not read a pod that has ended. Each request
     * is spelled out as zero, or a LimitRange would fill it in and the scheduler might preempt for it.
     */
    private static final String MANIFEST = """
            {"apiVersion": "batch/v1", "kind": "Job", "metadata": {}, "spec": {"template": {
              "metadata": {"annotations": {"unwedge.io/opt-out": "true"}},
              "spec": {
                "restartPolicy": "OnFailure", "terminationGracePeriodSeconds": 0,
                "automountServiceAccountToken": false, "enableServiceLinks": false,
                "tolerations": [{"operator": "Exists"}],
                "affinity": {"nodeAffinity": {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [
                  {"matchFields": [{"key": "metadata.name", "operator": "In", "values": []}]}]}}},
                "securityContext": {"runAsNonRoot": true, "seccompProfile": {"type": "RuntimeDefault"}},
                "containers": [{
                  "name": "canary",
                  "command": ["sh", "-ec", "f=/scratch/$0; echo $0 > $f; sync $f; read -r back < $f; rm $f; [ \\"$back\\" = $0 ] || { echo what was read is not what was written; exit 1; }"],
                  "terminationMessagePolicy": "FallbackToLogsOnError",
                  "resources": {"requests": {"cpu": "0", "memory": "0", "ephemeral-storage": "0"}, "limits": {"cpu": "500m", "memory": "64Mi"}},
                  "securityContext": {"allowPrivilegeEscalation": false, "readOnlyRootFilesystem": true, "capabilities": {"drop": ["ALL"]}},
                  "volumeMounts": [{"name": "scratch", "mountPath": "/scratch"}]}],
                "volumes": [{"name": "scratch", "ephemeral": {"volumeClaimTemplate": {"spec": {"accessModes": ["ReadWriteOnce"]}}}}]
            }}}}""";

    static ScratchJob on(NodeName node, CanarySettings settings) {
        return new ScratchJob(
                settings, node, "unwedge-canary-" + UUID.randomUUID().toString().substring(24));
    }

    /**
     * Whether a provisioner made the volume for a canary's claim, in this run or another. Provisioners name a volume after its claim's
     * UID, which some shorten. A volume that existed before, and that such a claim merely bound, is not the canary's.
     */
    static boolean owns(Volume volume) {
        ObjectRef claim = volume.claim();
        Uid uid = volume.claimUid();
        return claim != null
                && uid != null
                && CLAIM.matcher(claim.name()).matches()
                && volume.name().value().contains(uid.value().split("-", -1)[0]);
    }

    ObjectRef ref() {
        return new ObjectRef(Kind.JOB, settings.namespace(), name);
    }

    static ObjectRef claimOf(ObjectRef pod) {
        return ObjectRef.claim(pod.namespace(), pod.name() + "-" + VOLUME);
    }

    /** @param assignedIds the cluster gives each pod its user and group, and refuses any other */
    String manifest(boolean assignedIds) {
        ObjectNode job = (ObjectNode) JsonMapper.shared().readTree(MANIFEST);
        label(job.withObject("/metadata").put("name", name));
        job.withObject("/spec")
                .put("activeDeadlineSeconds", settings.jobDeadline().toSeconds())
                .put("ttlSecondsAfterFinished", SECONDS_TO_LIVE);
        label(job.withObject("/spec/template/metadata"));
        ObjectNode pod = job.withObject("/spec/template/spec");
        pod.withArray("/affinity/nodeAffinity/requiredDuringSchedulingIgnoredDuringExecution"
                        + "/nodeSelectorTerms/0/matchFields/0/values")
                .add(node.value());
        if (!assignedIds) {
            pod.withObject("/securityContext")
                    .put("runAsUser", NOBODY)
                    .put("runAsGroup", NOBODY)
                    .put("fsGroup", NOBODY);
        }
        pod.withObject("/containers/0")
                .put("image", settings.image())
                .withArray("/command")
                .add(name);
        ObjectNode claim = pod.withObject("/volumes/0/ephemeral/volumeClaimTemplate");
        label(claim.withObject("/metadata"));
        // Provisioners put the volume where this node can reach it, even for a class that binds at once.
        claim.withObject("/metadata/annotations").put("volume.kubernetes.io/selected-node", node.value());
        claim.withObject("/spec")
                .put("storageClassName", settings.storageClass())
                .withObject("/resources/requests")
                .put("storage", settings.size());
        return job.toString();
    }

    private void label(ObjectNode metadata) {
        metadata.putObject("labels").put(LABEL, name);
    }
}
