package io.unwedge.read.object;

import io.unwedge.snapshot.AccessMode;
import io.unwedge.snapshot.ApiObject;
import io.unwedge.snapshot.Attachment;
import io.unwedge.snapshot.Claim;
import io.unwedge.snapshot.Condition;
import io.unwedge.snapshot.CsiDriver;
import io.unwedge.snapshot.CsiNode;
import io.unwedge.snapshot.Kind;
import io.unwedge.snapshot.Lease;
import io.unwedge.snapshot.Meta;
import io.unwedge.snapshot.Namespace;
import io.unwedge.snapshot.Node;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.Selector;
import io.unwedge.snapshot.StorageClass;
import io.unwedge.snapshot.Taint;
import io.unwedge.snapshot.UniqueVolumeName;
import io.unwedge.snapshot.Volume;
import io.unwedge.snapshot.VolumeName;
import io.unwedge.snapshot.Workload;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Converts an object of any kind but Event. Tables and describe output come here too, as trees in the API's form. */
public final class ObjectRecords {
    /** A field manager is named after its program, and k3s and MicroK8s link the kubelet into their own. */
    private static final Set<String> KUBELETS = Set.of("kubelet", "kubelet.exe", "k3s", "kubelite");

    private static final Set<String> JOB_ENDINGS = Set.of("Complete", "Failed", "FailureTarget", "SuccessCriteriaMet");

    private final Fields fields;
    private final PodRecords pods;

    public ObjectRecords(Fields fields) {
        this.fields = fields;
        pods = new PodRecords(fields);
    }

    public ApiObject convert(Kind kind, Tree object, Meta.Detail detail) {
        Meta meta = fields.meta(kind, object, detail);
        Tree spec = object.get("spec");
        Tree status = object.get("status");
        return switch (kind) {
            case POD -> pods.pod(meta, spec, status, lastWritten(object, "status", KUBELETS::contains));
            case NODE -> node(meta, spec, status);
            case CLAIM -> claim(meta, spec, status);
            case VOLUME -> volume(meta, spec, status);
            case ATTACHMENT -> attachment(meta, object);
            case CSI_NODE -> new CsiNode(meta, spec.each("drivers", this::driver));
            case CSI_DRIVER ->
                new CsiDriver(
                        meta, !spec.has("attachRequired") || spec.flag("attachRequired"), spec.text("fsGroupPolicy"));
            case STORAGE_CLASS -> storageClass(meta, object);
            case LEASE ->
                new Lease(
                        meta,
                        spec.text("holderIdentity"),
                        fields.observed(spec.get("renewTime")),
                        lastWritten(object, ""),
                        Duration.ofSeconds(spec.number("leaseDurationSeconds", 0)));
            case NAMESPACE -> new Namespace(meta, fields.conditions(status));
            case DEPLOYMENT, REPLICA_SET, STATEFUL_SET, DAEMON_SET, REPLICATION_CONTROLLER, JOB, CRON_JOB ->
                workload(meta, spec, status);
            case EVENT -> throw new IllegalArgumentException("an event is a message");
        };
    }

    private Node node(Meta meta, Tree spec, Tree status) {
        Tree info = status.get("nodeInfo");
        return new Node(
                meta,
                spec.flag("unschedulable"),
                spec.each(
                        "taints",
                        taint -> new Taint(
                                fields.word(taint, "key"),
                                fields.word(taint, "value"),
                                fields.word(taint, "effect"),
                                fields.observed(taint.get("timeAdded")))),
                fields.conditions(status),
                status.each("volumesAttached", entry -> fields.share(new UniqueVolumeName(entry.text("name")))),
                status.each("volumesInUse", entry -> fields.share(new UniqueVolumeName(entry.text()))),
                new Node.Machine(
                        fields.word(info, "kubeletVersion"),
                        info.text("bootID"),
                        info.text("systemUUID"),
                        fields.word(info, "osImage"),
                        spec.text("providerID")),
                status.get("addresses").items().stream()
                        .filter(address -> address.text("type").endsWith("IP"))
                        .map(address -> address.text("address"))
                        .distinct()
                        .toList(),
                fields.share(Map.copyOf(fields.amounts(status.get("allocatable")))));
    }

    private Claim claim(Meta meta, Tree spec, Tree status) {
        String storageClass = meta.annotations().get("volume.beta.kubernetes.io/storage-class");
        if (storageClass == null && spec.has("storageClassName")) {
            storageClass = fields.word(spec, "storageClassName");
        }
        return new Claim(
                meta,
                Fields.phase(status, Claim.Phase.UNKNOWN),
                volumeName(spec.text("volumeName")),
                storageClass,
                accessModes(spec),
                spec.text("volumeMode").equals("Block"),
                bytes(spec.get("resources", "requests")),
                bytes(status.get("capacity")),
                fields.labelSelector(spec.get("selector")),
                fields.conditions(status),
                status.get("allocatedResourceStatuses").text("storage"),
                dataSource(meta, spec.get("dataSourceRef").or(spec.get("dataSource"))));
    }

    private static Claim.@Nullable DataSource dataSource(Meta claim, Tree source) {
        String namespace =
                source.has("namespace") ? source.text("namespace") : claim.ref().namespace();
        return source.has("name") ? new Claim.DataSource(source.text("kind"), namespace, source.text("name")) : null;
    }

    private Volume volume(Meta meta, Tree spec, Tree status) {
        Tree claim = spec.get("claimRef");
        return new Volume(
                meta,
                Fields.phase(status, Volume.Phase.UNKNOWN),
                VolumeSources.of(spec, fields),
                accessModes(spec),
                spec.text("volumeMode").equals("Block"),
                claim.has("name") ? fields.ref(Kind.CLAIM, claim) : null,
                Fields.uid(claim),
                meta.annotations()
                        .getOrDefault("volume.beta.kubernetes.io/storage-class", fields.word(spec, "storageClassName")),
                bytes(spec.get("capacity")),
                fields.word(spec, "persistentVolumeReclaimPolicy"),
                fields.nodeTerms(spec.get("nodeAffinity", "required")),
                status.text("message"),
                fields.observed(status.get("lastPhaseTransitionTime")),
                fields.share(spec.texts("mountOptions")));
    }

    /** The API server dates a manager's entry whenever that manager changes a field. */
    private @Nullable Instant lastWritten(Tree object, String subresource) {
        return lastWritten(object, subresource, manager -> true);
    }

    private @Nullable Instant lastWritten(Tree object, String subresource, Predicate<String> by) {
        Instant written = null;
        for (Tree entry : object.get("metadata", "managedFields").items()) {
            if (entry.text("subresource").equals(subresource) && by.test(entry.text("manager"))) {
                written = Times.later(written, fields.observed(entry.get("time")));
            }
        }
        return written;
    }

    private Attachment attachment(Meta meta, Tree object) {
        Tree spec = object.get("spec");
        Tree status = object.get("status");
        Tree inline = spec.get("source", "inlineVolumeSpec");
        Instant statusChanged = lastWritten(object, "status");
        return new Attachment(
                meta,
                fields.word(spec, "attacher"),
                fields.share(new NodeName(spec.text("nodeName"))),
                volumeName(spec.get("source").text("persistentVolumeName")),
                inline.exists() ? VolumeSources.of(inline, fields) : null,
                status.flag("attached"),
                failure(status.get("attachError")),
                failure(status.get("detachError")),
                statusChanged);
    }

    private Attachment.@Nullable Failure failure(Tree error) {
        return error.exists()
                ? new Attachment.Failure(error.text("message"), fields.observed(error.get("time")))
                : null;
    }

    private CsiNode.Driver driver(Tree driver) {
        Tree allocatable = driver.get("allocatable");
        return new CsiNode.Driver(
                fields.word(driver, "name"),
                driver.text("nodeID"),
                allocatable.has("count") ? Integer.valueOf(allocatable.number("count", 0)) : null);
    }

    private static StorageClass storageClass(Meta meta, Tree object) {
        return new StorageClass(
                meta,
                object.text("provisioner"),
                object.text("volumeBindingMode").equals("WaitForFirstConsumer"),
                "true".equals(meta.annotations().get("storageclass.kubernetes.io/is-default-class"))
                        || "true".equals(meta.annotations().get("storageclass.beta.kubernetes.io/is-default-class")),
                object.flag("allowVolumeExpansion"),
                VolumeSources.sharing(object.get("parameters")));
    }

    private Workload workload(Meta meta, Tree spec, Tree status) {
        Kind kind = meta.ref().kind();
        List<Condition> conditions = fields.conditions(status);
        return new Workload(
                meta,
                kind == Kind.DAEMON_SET
                        ? status.number("desiredNumberScheduled", 0)
                        : spec.number(kind == Kind.JOB ? "parallelism" : "replicas", 1),
                status.number("readyReplicas", status.number("numberReady", status.number("ready", 0))),
                kind == Kind.REPLICATION_CONTROLLER
                        ? Selector.of(fields.map(spec.get("selector"), key -> true))
                        : fields.labelSelector(spec.get("selector")),
                fields.word(spec.get("strategy"), "type"),
                fields.node(spec.get("template", "spec").text("nodeName")),
                kind == Kind.JOB ? retries(meta, spec, status, conditions) : null,
                kind == Kind.DEPLOYMENT ? maxUnavailable(spec) : 0);
    }

    /** A percentage is rounded down. An update that could then neither add a pod nor stop one stops one. */
    private static int maxUnavailable(Tree spec) {
        Tree rolling = spec.get("strategy", "rollingUpdate");
        String written = rolling.has("maxUnavailable") ? rolling.text("maxUnavailable") : "25%";
        int pods = written.matches("[0-9]{1,3}%")
                ? (int) (Long.parseLong(written.replace("%", "")) * spec.number("replicas", 1) / 100)
                : rolling.number("maxUnavailable", 0);
        return pods == 0 && rolling.text("maxSurge").matches("0%?") ? 1 : pods;
    }

    private static Workload.Retries retries(Meta meta, Tree spec, Tree status, List<Condition> conditions) {
        List<Tree> rules = spec.get("podFailurePolicy", "rules").items();
        Tree first = rules.isEmpty() ? Tree.MISSING : rules.get(0);
        return new Workload.Retries(
                spec.number("backoffLimit", 6),
                spec.has("backoffLimitPerIndex"),
                status.number("failed", 0)
                        + status.get("uncountedTerminatedPods", "failed")
                                .items()
                                .size(),
                spec.has("podFailurePolicy"),
                first.text("action").equals("Ignore")
                        && first.get("onPodConditions").items().stream()
                                .anyMatch(pattern -> pattern.text("type").equals("DisruptionTarget")
                                        && (!pattern.has("status") || pattern.flag("status"))),
                spec.flag("suspend")
                        || conditions.stream()
                                .anyMatch(condition -> condition.holds() && JOB_ENDINGS.contains(condition.type())),
                spec.has("ttlSecondsAfterFinished") || meta.owner() != null);
    }

    private @Nullable Long bytes(Tree resources) {
        Long bytes = Quantities.bytes(resources.text("storage"));
        return bytes == null ? null : fields.share(bytes);
    }

    private List<AccessMode> accessModes(Tree spec) {
        List<AccessMode> modes = new ArrayList<>();
        spec.texts("accessModes").forEach(mode -> AccessMode.parse(mode).ifPresent(modes::add));
        return fields.share(List.copyOf(modes));
    }

    private @Nullable VolumeName volumeName(String name) {
        return name.isEmpty() ? null : new VolumeName(fields.share(name));
    }
}
