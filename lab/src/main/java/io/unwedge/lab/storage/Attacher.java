package io.unwedge.lab.storage;

import io.fabric8.kubernetes.api.model.PersistentVolumeSpec;
import io.fabric8.kubernetes.api.model.storage.VolumeAttachment;
import io.fabric8.kubernetes.api.model.storage.VolumeError;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.grpc.Status;
import io.unwedge.lab.host.Fault;
import io.unwedge.lab.host.Faults;
import io.unwedge.lab.host.Host;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Stands in for the external attacher. Like a cloud disk, a disk refuses a second node and is dead on the one that it has left, unless the bus is shared. */
final class Attacher {
    private static final String FINALIZER = "external-attacher/disk-lab-invalid";
    private static final Duration CALL_TIMEOUT = Duration.ofSeconds(15);
    private static final PatchContext MERGE = PatchContext.of(PatchType.JSON_MERGE);

    private final KubernetesClient client;
    private final Disks disks;
    private final NodeCalls nodeCalls;
    private final Faults faults;
    private final StorageLog log;
    private final DriverProcesses processes;
    private final Map<String, Instant> hangingSince = new HashMap<>();

    Attacher(
            KubernetesClient client,
            Disks disks,
            NodeCalls nodeCalls,
            Faults faults,
            StorageLog log,
            DriverProcesses processes) {
        this.client = client;
        this.disks = disks;
        this.nodeCalls = nodeCalls;
        this.faults = faults;
        this.log = log;
        this.processes = processes;
    }

    void reconcile(VolumeAttachment cached) {
        // Acting on a cached object could attach a disk whose attachment is already gone.
        VolumeAttachment attachment = needsWork(cached) && processes.attacherWorks()
                ? resource(cached).get()
                : null;
        if (attachment == null || !needsWork(attachment)) {
            return;
        }
        PersistentVolumeSpec volume = client.persistentVolumes()
                .withName(attachment.getSpec().getSource().getPersistentVolumeName())
                .require()
                .getSpec();
        if (attachment.isMarkedForDeletion()) {
            detach(attachment, volume.getCsi().getVolumeHandle());
        } else {
            attach(attachment, volume.getCsi().getVolumeHandle(), "Block".equals(volume.getVolumeMode()));
        }
    }

    private static boolean needsWork(VolumeAttachment attachment) {
        return attachment.getSpec().getAttacher().equals(Driver.DISK)
                && (attachment.isMarkedForDeletion()
                        ? attachment.hasFinalizer(FINALIZER)
                        : !attachment.getStatus().getAttached());
    }

    private void attach(VolumeAttachment attachment, String disk, boolean raw) {
        String node = attachment.getSpec().getNodeName();
        if (!attachment.hasFinalizer(FINALIZER)) {
            ObjectNode metadata = JsonMapper.shared().createObjectNode();
            metadata.putArray("finalizers").add(FINALIZER);
            if (processes.inPods()) {
                metadata.putObject("annotations").put("csi.alpha.kubernetes.io/node-id", node);
            }
            resource(attachment).patch(MERGE, "{\"metadata\": " + metadata + "}");
        }
        if (hangs(Fault.ATTACH, attachment, disk)) {
            return;
        }
        Optional<Status> refusal = faults.failure(Fault.ATTACH, node).or(() -> refusal(disk, node));
        if (refusal.isPresent()) {
            report(attachment, "attachError", attachment.getStatus().getAttachError(), refusal.get());
            return;
        }
        disks.create(disk, raw);
        ObjectNode status =
                JsonMapper.shared().createObjectNode().put("attached", true).putNull("attachError");
        status.putObject("attachmentMetadata").put("device", disks.connect(disk, node));
        log.call("done", Fault.ATTACH, node, disk);
        patchStatus(attachment, status);
    }

    private Optional<Status> refusal(String disk, String node) {
        Optional<String> other = disks.holders(disk).stream()
                .filter(holder -> !holder.equals(node))
                .findFirst();
        if (other.isPresent() && faults.value(Fault.SHARED_BUS, node).isEmpty()) {
            return Optional.of(
                    Status.FAILED_PRECONDITION.withDescription("disk " + disk + " is attached to " + other.get()));
        }
        return faults.value(Fault.ATTACH_LIMIT, node)
                .filter(limit -> disks.device(disk, node).isEmpty() && disks.countOn(node) >= Integer.parseInt(limit))
                .map(limit -> Status.RESOURCE_EXHAUSTED.withDescription(
                        "attachment limit of " + limit + " exceeded on " + node));
    }

    private void detach(VolumeAttachment attachment, String disk) {
        String node = attachment.getSpec().getNodeName();
        if (hangs(Fault.DETACH, attachment, disk)) {
            return;
        }
        Optional<Status> failure = faults.failure(Fault.DETACH, node);
        if (failure.isPresent()) {
            report(attachment, "detachError", attachment.getStatus().getDetachError(), failure.get());
            return;
        }
        if (nodeCalls.isUnderway(Host.named(faults.folder(), node), disk)) {
            log.violation("disk " + disk + " was detached from " + node + " while a call for it was under way there");
        }
        if (faults.value(Fault.SHARED_BUS, node).isPresent()) {
            disks.disconnect(disk, node);
        } else {
            disks.pullOut(disk, node);
        }
        log.call("done", Fault.DETACH, node, disk);
        resource(attachment).patch(MERGE, "{\"metadata\": {\"finalizers\": null}}");
    }

    private boolean hangs(Fault call, VolumeAttachment attachment, String disk) {
        String node = attachment.getSpec().getNodeName();
        if (!faults.hangs(call, node) && processes.controllerPluginAnswers()) {
            return false;
        }
        String key = call + attachment.getMetadata().getUid();
        Instant since = hangingSince.putIfAbsent(key, Instant.now());
        if (since == null) {
            log.call("hanging", call, node, disk);
        } else if (processes.inPods() && Instant.now().isAfter(since.plus(CALL_TIMEOUT))) {
            Status late = Status.DEADLINE_EXCEEDED.withDescription("context deadline exceeded");
            // The attacher calls again at once, and writes each time-out with its own time.
            hangingSince.put(key, Instant.now());
            report(attachment, call == Fault.ATTACH ? "attachError" : "detachError", null, late);
        }
        return true;
    }

    private void report(VolumeAttachment attachment, String field, @Nullable VolumeError known, Status failure) {
        String message = ControlLoop.describe(failure);
        if (known == null || !message.equals(known.getMessage())) {
            ObjectNode status = JsonMapper.shared().createObjectNode();
            status.putObject(field)
                    .put("message", message)
                    .put("time", Instant.now().truncatedTo(ChronoUnit.SECONDS).toString());
            patchStatus(attachment, status);
        }
    }

    private void patchStatus(VolumeAttachment attachment, ObjectNode status) {
        resource(attachment).subresource("status").patch(MERGE, "{\"status\": " + status + "}");
    }

    private Resource<VolumeAttachment> resource(VolumeAttachment attachment) {
        return client.resources(VolumeAttachment.class)
                .withName(attachment.getMetadata().getName());
    }
}
