package io.unwedge.simulation;

import io.unwedge.diagnose.Advice;
import io.unwedge.host.Repair;
import io.unwedge.host.VolumeId;
import io.unwedge.plan.Action;
import io.unwedge.plan.Fence;
import io.unwedge.plan.Journal;
import io.unwedge.plan.Plan;
import io.unwedge.plan.PlannedVolume;
import io.unwedge.plan.Risk;
import io.unwedge.simulation.model.AttachmentRow;
import io.unwedge.simulation.model.Cluster;
import io.unwedge.simulation.model.Drive;
import io.unwedge.simulation.model.ModelTime;
import io.unwedge.simulation.model.NodeMachine;
import io.unwedge.simulation.model.NodeRow;
import io.unwedge.simulation.model.PodRow;
import io.unwedge.simulation.promise.ShownPlan;
import io.unwedge.simulation.promise.Write;
import io.unwedge.snapshot.Node;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.Taint;
import io.unwedge.snapshot.Uid;
import java.util.List;
import java.util.Set;

/** Puts what the product prints and writes into the checker's words. It copies, and judges nothing. */
final class Translation {
    private static final Set<String> MOVING_PROCEDURES = Set.of("fail-over", "steer", "release-from-live-node");

    private final Cluster cluster;
    private final ApiView view;

    Translation(Cluster cluster, ApiView view) {
        this.cluster = cluster;
        this.view = view;
    }

    ShownPlan plan(Journal journal) {
        Plan plan = journal.plan();

        return new ShownPlan(
                journal.id(),
                ModelTime.timeOf(plan.made()),
                MOVING_PROCEDURES.contains(plan.procedure()),
                plan.fence() == null
                        ? ShownPlan.Proof.NONE
                        : plan.fence().way() == Fence.Way.STATED
                                ? ShownPlan.Proof.STATEMENT
                                : plan.fence().way() == Fence.Way.DETACH
                                        ? ShownPlan.Proof.DETACH
                                        : ShownPlan.Proof.PROVIDER,
                plan.risks().contains(Risk.DISRUPTIVE),
                plan.risks().contains(Risk.LOSSY),
                plan.nodes().stream().map(this::host).toList(),
                plan.pods().stream()
                        .map(pod -> new ShownPlan.ShownPod(
                                pod(pod.uid()),
                                pod.risks().contains(Risk.DISRUPTIVE),
                                pod.risks().contains(Risk.LOSSY)))
                        .toList(),
                plan.waiting().stream().map(pod -> pod(pod.uid())).toList(),
                plan.replacements().stream()
                        .map(replacement ->
                                cluster.workload(replacement.owner().uid().value()))
                        .toList(),
                drives(plan.volumes()),
                plan.notes().stream().map(Advice::text).toList());
    }

    Write write(Journal journal, Action action) {
        if (action instanceof Action.Release release) {
            return new Write.Release(host(release.node().name()), drives(release.volumes()));
        } else if (action instanceof Action.Detach detach) {
            return new Write.Detach(
                    (AttachmentRow) view.row(detach.attachment()).orElseThrow(),
                    detach.attachment().attached());
        } else if (action instanceof Action.CreatePlaceholder create) {
            return new Write.CreatePlaceholder(host(create.node()));
        } else if (action instanceof Action.RemovePlaceholder remove) {
            return new Write.RemovePlaceholder(node(remove.node()));
        } else if (action instanceof Action.Evict
                || action instanceof Action.ForceDelete
                || action instanceof Action.MarkFailed) {
            return new Write.RemovePod(cluster.pod(action.target()), !(action instanceof Action.Evict));
        } else if (action instanceof Action.Cordon cordon) {
            return new Write.Cordon(node(cordon.node()));
        } else if ((action instanceof Action.Uncordon uncordon && uncordon.lift())
                || (action instanceof Action.RestoreCordon restore && restore.lift())) {
            return new Write.Uncordon(
                    node(((Action.NodePatch) action).node()),
                    !journal.tried(Action.Cordon.VERB).isEmpty()
                            && journal.tried(Action.Probe.VERB).isEmpty());
        } else if (action instanceof Action.Retaint retaint) {
            return new Write.SetTaints(node(retaint.node()), taints(retaint.result()));
        } else if (action instanceof Action.Switch fence) {
            return new Write.FenceNode(host(fence.node()), cluster.host(fence.machine()));
        } else if (action instanceof Action.CreditRetry credit) {
            return new Write.SetRetries(
                    cluster.workload(credit.job().meta().uid().value()), credit.limit());
        } else if (action instanceof Action.OnNode repair) {
            return repair(host(repair.node().node()), repair.repair());
        }
        return new Write.Harmless();
    }

    private Write repair(NodeMachine host, Repair repair) {
        if (repair instanceof Repair.RestartKubelet) {
            return new Write.RestartKubelet(host);
        } else if (repair instanceof Repair.RebuildMetadata rebuild) {
            return rebuild.pod() == null ? new Write.Harmless() : new Write.RestoreMetadata(pod(rebuild.pod()));
        } else if (repair instanceof Repair.ReleaseMount release) {
            return new Write.AbortMount(host, drive(release.volume()));
        } else if (repair instanceof Repair.UnmountForgotten unmount) {
            return new Write.Unmount(host, drive(unmount.volume()));
        }
        throw ModelWriter.unmodelled(repair);
    }

    static List<NodeRow.NodeTaint> taints(List<Taint> taints) {
        return taints.stream()
                .map(taint -> new NodeRow.NodeTaint(
                        taint.key(),
                        taint.value(),
                        taint.effect(),
                        taint.added() == null ? ModelTime.NEVER : ModelTime.timeOf(taint.added())))
                .toList();
    }

    private List<Drive> drives(List<PlannedVolume> volumes) {
        return volumes.stream().map(volume -> cluster.drive(volume.name())).toList();
    }

    /** One whose PersistentVolume is gone is known only by its handle. */
    Drive drive(VolumeId id) {
        return cluster.drives.stream()
                .filter(drive -> drive.name.equals(id.name())
                        || view.storage(drive).id().handle().equals(id.handle()))
                .findFirst()
                .orElseThrow();
    }

    NodeMachine host(NodeName name) {
        return cluster.host(name.value());
    }

    private NodeRow node(Node node) {
        return (NodeRow) view.row(node).orElseThrow();
    }

    private PodRow pod(Uid uid) {
        return cluster.pod(uid.value());
    }
}
