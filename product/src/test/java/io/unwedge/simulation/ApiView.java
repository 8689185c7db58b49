package io.unwedge.simulation;

import io.unwedge.host.VolumeId;
import io.unwedge.simulation.model.AttachmentRow;
import io.unwedge.simulation.model.ClaimRow;
import io.unwedge.simulation.model.Cluster;
import io.unwedge.simulation.model.Drive;
import io.unwedge.simulation.model.LeaseRow;
import io.unwedge.simulation.model.ModelTime;
import io.unwedge.simulation.model.NamespaceRow;
import io.unwedge.simulation.model.NodeMachine;
import io.unwedge.simulation.model.NodeRow;
import io.unwedge.simulation.model.PodRow;
import io.unwedge.simulation.model.Row;
import io.unwedge.simulation.model.VolumeRow;
import io.unwedge.simulation.model.WorkloadRow;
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
import io.unwedge.snapshot.ObjectRef;
import io.unwedge.snapshot.Pod;
import io.unwedge.snapshot.Query;
import io.unwedge.snapshot.Selector;
import io.unwedge.snapshot.Taint;
import io.unwedge.snapshot.Uid;
import io.unwedge.snapshot.UniqueVolumeName;
import io.unwedge.snapshot.Volume;
import io.unwedge.snapshot.VolumeName;
import io.unwedge.snapshot.Workload;
import java.time.Duration;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** The model's stored objects, as the product reads them. */
final class ApiView {
    private static final Map<Kind, Class<? extends Row>> ROWS = new EnumMap<>(Map.of(
            Kind.POD, PodRow.class,
            Kind.NODE, NodeRow.class,
            Kind.LEASE, LeaseRow.class,
            Kind.CLAIM, ClaimRow.class,
            Kind.VOLUME, VolumeRow.class,
            Kind.ATTACHMENT, AttachmentRow.class,
            Kind.NAMESPACE, NamespaceRow.class,
            Kind.STATEFUL_SET, WorkloadRow.class,
            Kind.REPLICA_SET, WorkloadRow.class,
            Kind.JOB, WorkloadRow.class));

    private final Cluster cluster;
    private final List<ApiObject> fixed = new ArrayList<>();
    private final Map<Drive, Storage> storage = new HashMap<>();

    /** By stored copy. */
    private final Map<Row, ApiObject> rendered = new HashMap<>();

    ApiView(Cluster cluster) {
        this.cluster = cluster;
        fixed.add(new CsiDriver(fixedMeta(Kind.CSI_DRIVER, Storage.SHARE_DRIVER), false, ""));
        for (NodeMachine host : cluster.hosts) {
            fixed.add(new CsiNode(
                    fixedMeta(Kind.CSI_NODE, host.name),
                    Storage.DRIVERS.stream()
                            .map(driver -> new CsiNode.Driver(driver, host.name, null))
                            .toList()));
        }
    }

    Storage storage(Drive drive) {
        return storage.computeIfAbsent(drive, Storage::of);
    }

    /** The answer as it was this long ago. */
    List<ApiObject> read(Query query, long staleness) {
        List<ApiObject> answer = new ArrayList<>();
        Class<? extends Row> kind = ROWS.get(query.kind());
        if (kind == null) {
            fixed.stream().filter(object -> matches(query, object)).forEach(answer::add);
            return answer;
        }
        for (Row copy : cluster.api.read(kind, staleness)) {
            ApiObject object = rendered.computeIfAbsent(copy, this::render);
            if (object != null && matches(query, object)) {
                answer.add(object);
            }
        }
        return answer;
    }

    private static boolean matches(Query query, ApiObject object) {
        ObjectRef ref = object.ref();
        return ref.kind() == query.kind()
                && (query.name() == null || query.name().equals(ref.name()))
                && (query.namespace() == null || query.namespace().equals(ref.namespace()))
                && (query.node() == null || query.node().equals(((Pod) object).node()));
    }

    /** The live row of an object that the product has read, if a write with its UID and resource version as preconditions goes through. */
    Optional<Row> current(ApiObject seen) {
        return row(seen)
                .filter(row -> !row.gone
                        && Integer.toString(row.version).equals(seen.meta().resourceVersion()));
    }

    /** Also one that has changed or gone since. */
    Optional<Row> row(ApiObject seen) {
        return rendered.entrySet().stream()
                .filter(entry ->
                        entry.getValue().meta().uid().equals(seen.meta().uid()))
                .map(entry -> entry.getKey().original)
                .findAny();
    }

    private @Nullable ApiObject render(Row row) {
        if (row instanceof PodRow pod) {
            return PodView.of(pod);
        } else if (row instanceof NodeRow node) {
            return node(node);
        } else if (row instanceof LeaseRow lease) {
            return new Lease(
                    meta(Kind.LEASE, lease, null),
                    lease.name,
                    ModelTime.instant(lease.renewed),
                    ModelTime.stamp(lease.written),
                    Duration.ofSeconds(40));
        } else if (row instanceof ClaimRow claim) {
            return claim(claim);
        } else if (row instanceof VolumeRow volume) {
            return volume(volume);
        } else if (row instanceof AttachmentRow attachment) {
            return attachment(attachment);
        } else if (row instanceof WorkloadRow workload) {
            return workload(workload);
        }
        return new Namespace(meta(Kind.NAMESPACE, row, null), List.of());
    }

    private static Meta fixedMeta(Kind kind, String name) {
        return new Meta(
                new ObjectRef(kind, null, name),
                Meta.Detail.FULL,
                null,
                "1",
                ModelTime.stamp(0),
                null,
                List.of(),
                Map.of(),
                Map.of(),
                null);
    }

    static Meta meta(Kind kind, Row row, Meta.@Nullable Owner owner) {
        return meta(new ObjectRef(kind, row.namespace, row.name), row, owner);
    }

    private static Meta meta(ObjectRef ref, Row row, Meta.@Nullable Owner owner) {
        return new Meta(
                ref,
                Meta.Detail.FULL,
                new Uid(row.uid),
                Integer.toString(row.version),
                ModelTime.stamp(row.created),
                row.deleting()
                        ? new Meta.Deletion(ModelTime.stamp(row.deleted + row.grace), Duration.ofMillis(row.grace))
                        : null,
                row.finalizers,
                row.labels,
                row.annotations,
                owner);
    }

    private Node node(NodeRow node) {
        boolean reported = !node.bootId.isEmpty();
        Condition ready = new Condition(
                "Ready",
                node.ready ? "True" : "Unknown",
                "",
                "",
                ModelTime.stamp(node.readyChanged),
                ModelTime.stamp(node.heartbeat));
        return new Node(
                meta(Kind.NODE, node, null),
                node.unschedulable,
                node.taints.stream()
                        .map(taint -> new Taint(
                                taint.key(),
                                taint.value(),
                                taint.effect(),
                                taint.added() == ModelTime.NEVER ? null : ModelTime.stamp(taint.added())))
                        .toList(),
                reported ? List.of(ready) : List.of(),
                uniqueNames(node.attached),
                uniqueNames(node.inUse),
                new Node.Machine(reported ? "v1.34.3" : "", node.bootId, "", node.osImage, ""),
                List.of());
    }

    private List<UniqueVolumeName> uniqueNames(List<Drive> drives) {
        return drives.stream().map(drive -> storage(drive).uniqueName()).toList();
    }

    private static AccessMode mode(Drive.Mode mode) {
        return AccessMode.valueOf(mode.name());
    }

    private static Claim claim(ClaimRow claim) {
        Drive.Spec spec = claim.drive.spec;
        return new Claim(
                meta(Kind.CLAIM, claim, null),
                Claim.Phase.BOUND,
                new VolumeName(claim.drive.name),
                "",
                List.of(mode(spec.claimMode())),
                spec.block(),
                1L,
                1L,
                Selector.EVERYTHING,
                List.of(),
                "",
                null);
    }

    private Volume volume(VolumeRow volume) {
        Drive drive = volume.drive;
        return new Volume(
                meta(Kind.VOLUME, volume, null),
                volume.released ? Volume.Phase.RELEASED : Volume.Phase.BOUND,
                storage(drive).source(),
                volume.modes.stream().map(ApiView::mode).toList(),
                drive.spec.block(),
                ObjectRef.claim(drive.claim.namespace, drive.claim.name),
                new Uid(drive.claim.uid),
                "",
                1L,
                drive.spec.reclaimDelete() ? "Delete" : "Retain",
                drive.type == Drive.Type.LOCAL
                        ? List.of(Selector.of(Map.of("kubernetes.io/hostname", drive.home.name)))
                        : List.of(),
                "",
                null,
                List.of());
    }

    private Attachment attachment(AttachmentRow attachment) {
        VolumeId id = storage(attachment.drive).id();
        NodeName node = new NodeName(attachment.host.name);
        return new Attachment(
                meta(new ObjectRef(Kind.ATTACHMENT, null, id.attachmentOn(node)), attachment, null),
                id.driver(),
                node,
                new VolumeName(id.name()),
                null,
                attachment.attached,
                null,
                null,
                null);
    }

    /** Empty for a bare pod, and for a custom resource, which the product cannot read. */
    static Optional<Kind> kindOf(WorkloadRow workload) {
        return switch (workload.manifest.owner) {
            case STATEFUL_SET -> Optional.of(Kind.STATEFUL_SET);
            case REPLICA_SET -> Optional.of(Kind.REPLICA_SET);
            case JOB -> Optional.of(Kind.JOB);
            case NONE, OPERATOR -> Optional.empty();
        };
    }

    private static @Nullable Workload workload(WorkloadRow workload) {
        Workload.Retries retries = workload.job()
                ? new Workload.Retries(
                        workload.backoffLimit, false, workload.failed, false, false, workload.ended(), false)
                : null;
        return kindOf(workload)
                .map(kind -> new Workload(
                        meta(kind, workload, null), workload.replicas, 0, Selector.EVERYTHING, "", null, retries))
                .orElse(null);
    }
}
