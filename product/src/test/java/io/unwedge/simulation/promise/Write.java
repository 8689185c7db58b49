package io.unwedge.simulation.promise;

import io.unwedge.simulation.model.AttachmentRow;
import io.unwedge.simulation.model.Drive;
import io.unwedge.simulation.model.NodeMachine;
import io.unwedge.simulation.model.NodeRow;
import io.unwedge.simulation.model.PodRow;
import io.unwedge.simulation.model.WorkloadRow;
import java.util.List;

/** What a write of the product does to the model. */
public sealed interface Write {
    record Release(NodeMachine host, List<Drive> volumes) implements Write {}

    /** It is {@code granted} if the attachment was attached at the version that is the delete's precondition. */
    record Detach(AttachmentRow attachment, boolean granted) implements Write {}

    record CreatePlaceholder(NodeMachine host) implements Write {}

    record RemovePlaceholder(NodeRow node) implements Write {}

    /** A forced removal does not wait for the kubelet. */
    record RemovePod(PodRow pod, boolean forced) implements Write {}

    record Cordon(NodeRow node) implements Write {}

    /** It {@code putsBack} if a recovery gives up before it has tested the kubelet, and lifts a cordon of its own. */
    record Uncordon(NodeRow node, boolean putsBack) implements Write {}

    record SetTaints(NodeRow node, List<NodeRow.NodeTaint> taints) implements Write {}

    /** The machine is the one that it really hits. */
    record FenceNode(NodeMachine node, NodeMachine machine) implements Write {}

    record SetRetries(WorkloadRow job, int limit) implements Write {}

    record RestartKubelet(NodeMachine host) implements Write {}

    /** Lets the kubelet finish the deletion of this pod. */
    record RestoreMetadata(PodRow pod) implements Write {}

    record AbortMount(NodeMachine host, Drive volume) implements Write {}

    /** A clean unmount, which writes to the volume. */
    record Unmount(NodeMachine host, Drive volume) implements Write {}

    /** A probe, or the lifting of a mark that keeps no pod away. */
    record Harmless() implements Write {}

    /** Whether Kubernetes may then give a volume that the node could have mounted to another. */
    default boolean releases() {
        return this instanceof Release
                || this instanceof CreatePlaceholder
                || (this instanceof Detach detach && detach.granted());
    }
}
