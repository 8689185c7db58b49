package io.unwedge.plan.procedure;

import io.unwedge.plan.Action;
import io.unwedge.plan.GuardResult;
import io.unwedge.plan.Journal;
import io.unwedge.plan.Next;
import io.unwedge.plan.Plan;
import io.unwedge.plan.PlannedPod;
import io.unwedge.plan.PlannedVolume;
import io.unwedge.plan.SteeringTaints;
import io.unwedge.plan.guard.CallHangs;
import io.unwedge.plan.guard.Detached;
import io.unwedge.plan.guard.DiskCanFollow;
import io.unwedge.plan.guard.Movable;
import io.unwedge.plan.guard.NoEarlierMount;
import io.unwedge.plan.guard.NoPodUsesVolume;
import io.unwedge.plan.guard.PodReady;
import io.unwedge.plan.guard.Replaced;
import io.unwedge.plan.guard.ReplacementHeldBack;
import io.unwedge.plan.guard.SnapshotCovers;
import io.unwedge.snapshot.Kind;
import io.unwedge.snapshot.Meta;
import io.unwedge.snapshot.Need;
import io.unwedge.snapshot.Node;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.ObjectRef;
import io.unwedge.snapshot.Pod;
import io.unwedge.snapshot.Query;
import io.unwedge.snapshot.Snapshot;
import io.unwedge.snapshot.Taint;
import io.unwedge.trace.Disk;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/** Carries out a plan of {@link Steer}: moves the stuck pods, watches their replacements, and softens the taints at the end. */
final class Steering {
    /** A kubelet gives a CSI call two minutes. */
    private static final Duration LONGEST_CALL = Duration.ofSeconds(150);

    private Steering() {}

    private static List<NodeName> blamed(Journal journal) {
        return Stream.concat(
                        journal.plan().nodes().stream(),
                        journal.tried(Action.Retaint.STEER).stream().map(entry -> new NodeName(entry.target())))
                .distinct()
                .toList();
    }

    /** Whoever reads a wait or a refusal may reach for a kubelet restart, so both warn of it while a call may hang. */
    static Next next(Snapshot snapshot, Journal journal) {
        Next next = advance(snapshot, journal);
        String warning = blamed(journal).stream()
                .flatMap(name -> snapshot.node(name).stream())
                .filter(node -> journal.plan().volumes().stream().anyMatch(volume -> mayHangOn(snapshot, node, volume)))
                .map(node -> "; " + Steer.doNotRestart(node.name()))
                .findFirst()
                .orElse("");
        if (next instanceof GuardResult.Wait wait) {
            return new GuardResult.Wait(wait.reason() + warning, wait.futile());
        }
        return next instanceof GuardResult.Refuse refusal ? refusal.because(refusal.reason() + warning) : next;
    }

    private static boolean mayHangOn(Snapshot snapshot, Node node, PlannedVolume volume) {
        return node.volumesInUse().contains(volume.uniqueName())
                && node.volumesAttached().contains(volume.uniqueName())
                && NoPodUsesVolume.user(snapshot, node.name(), volume)
                        .filter(Replaced::runs)
                        .isEmpty();
    }

    private static Next advance(Snapshot snapshot, Journal journal) {
        Plan plan = journal.plan();
        List<NodeName> blamed = blamed(journal);
        return Next.inOrder(
                () -> Replaced.seeNeighbours(snapshot, plan.pods().stream().map(PlannedPod::ref)),
                () -> GuardResult.each(blamed, node -> SnapshotCovers.node(snapshot, node)),
                () -> GuardResult.each(blamed, node -> SnapshotCovers.disks(snapshot, node)),
                () -> GuardResult.each(blamed, node -> Detached.see(snapshot, node, plan.volumes())),
                () -> Next.forEach(
                        waiting(snapshot, plan)
                                .filter(pod -> blamed.contains(pod.node()))
                                .toList(),
                        pod -> move(snapshot, journal, pod, blamed)),
                () -> Next.forEach(
                        blamed, node -> Next.forEach(plan.volumes(), volume -> withdraw(snapshot, plan, node, volume))),
                () -> Steer.SteerFacts.of(plan.facts()).experiment()
                        ? GuardResult.each(blamed, node -> withdrawalAnswered(snapshot, plan, node))
                        : GuardResult.PASS,
                () -> Next.forEach(
                        waiting(snapshot, plan)
                                .filter(pod -> pod.node() != null && !blamed.contains(pod.node()))
                                .toList(),
                        pod -> watch(snapshot, journal, pod, blamed)),
                () -> Replaced.mounted(snapshot, plan),
                () -> soften(snapshot, journal),
                () -> GuardResult.each(plan.pods(), pod -> left(snapshot, pod)),
                () -> oldAttachmentsGone(snapshot, plan, blamed),
                () -> Replaced.check(snapshot, plan));
    }

    private static Stream<Pod> waiting(Snapshot snapshot, Plan plan) {
        return successors(snapshot, plan).filter(pod -> CallHangs.waitsToStart(snapshot, pod));
    }

    /** The planned pods and their successors. A successor has the same owner and name, or was created for that owner since. */
    private static Stream<Pod> successors(Snapshot snapshot, Plan plan) {
        Instant since = plan.made().truncatedTo(ChronoUnit.SECONDS);
        return snapshot.pods().stream()
                .filter(pod -> plan.pods().stream().anyMatch(planned -> {
                    Meta.Owner owner = planned.owner();
                    boolean sibling = owner != null && owner.equals(pod.owner());
                    boolean keepsName = owner != null && owner.keepsPodNames();
                    boolean succeeds = keepsName
                            ? planned.ref().equals(pod.ref())
                            : pod.created() != null && !pod.created().isBefore(since);
                    return planned.is(pod) || (sibling && succeeds);
                }));
    }

    private static Next move(Snapshot snapshot, Journal journal, Pod pod, List<NodeName> blamed) {
        Plan plan = journal.plan();
        Node node = snapshot.node(pod.boundNode()).orElse(null);
        // A call that has come back is no reason to move the pod: it is about to start, and a Job's must not start
        // twice.
        GuardResult hanging = node == null
                ? GuardResult.refuse("the Node " + pod.node() + " has been deleted")
                : CallHangs.check(snapshot, pod, Duration.ZERO);
        if (node == null || !(hanging instanceof GuardResult.Proven)) {
            return hanging;
        }
        boolean onNode = CallHangs.ungranted(snapshot, pod).isEmpty()
                && Disk.allOf(snapshot, pod).stream()
                        .anyMatch(disk -> ReplacementHeldBack.enforced(snapshot, node.name(), disk));
        return Next.inOrder(
                () -> ReplacementHeldBack.check(snapshot, pod),
                // A deaf kubelet would never let go of the volume, and it cannot be taken from one whose call hangs.
                () -> onNode ? receivesUpdates(snapshot, journal, node) : GuardResult.PASS,
                () -> SnapshotCovers.queries(snapshot, Query.all(Kind.NODE), Query.all(Kind.ATTACHMENT)),
                () -> DiskCanFollow.check(
                        snapshot,
                        pod,
                        other -> other.equals(pod)
                                || plan.pods().stream()
                                        .anyMatch(planned -> planned.is(other)
                                                || (planned.owner() != null
                                                        && planned.owner().equals(other.owner())))),
                () -> Movable.elsewhere(snapshot, pod, Steer.knownBad(snapshot, blamed)),
                () -> Next.forEach(blamed, name -> taint(snapshot, journal, name, hanging)),
                () -> Eviction.next(
                        snapshot,
                        plan,
                        pod,
                        () -> GuardResult.all(() -> hanging, () -> Steer.untouched(snapshot, pod))));
    }

    private static Next receivesUpdates(Snapshot snapshot, Journal journal, Node node) {
        Next next = NodeWatchProbe.prove(snapshot, journal, node);
        return next instanceof GuardResult.Refuse
                ? GuardResult.refuse(
                                "a mount call is hanging on " + node.name()
                                        + ", and its kubelet has also stopped receiving updates from the API server; the call could still mount the volume after it has moved")
                        .with("end the hung call, by restarting the driver's pod there")
                        .or("power the node off and fail it over")
                : next;
    }

    private static Next taint(Snapshot snapshot, Journal journal, NodeName name, GuardResult proof) {
        Taint hard = SteeringTaints.hard(journal.id());
        return snapshot.node(name)
                .filter(node -> SteeringTaints.of(journal.id(), node).isEmpty())
                .map(node -> proof.then(() -> new Action.Retaint(node, List.of(hard), List.of())))
                .orElse(GuardResult.PASS);
    }

    /** A kubelet mounts only what is reported attached, and the delete carries the resource version at which this one was not. */
    private static Next withdraw(Snapshot snapshot, Plan plan, NodeName name, PlannedVolume volume) {
        Optional<Instant> provenAt =
                Optional.of(plan.made()).filter(made -> plan.nodes().contains(name));
        boolean letGo = NoPodUsesVolume.user(snapshot, name, volume).isEmpty()
                && snapshot.node(name)
                        .filter(node -> node.ready()
                                && !node.volumesInUse().contains(volume.uniqueName())
                                && !node.volumesAttached().contains(volume.uniqueName()))
                        .isPresent();
        return Detached.attachment(snapshot, name, volume)
                .filter(attachment -> letGo && !attachment.attached() && !attachment.deleting())
                .map(attachment -> GuardResult.all(
                                () -> NoEarlierMount.check(
                                        snapshot, snapshot.node(name).orElseThrow(), volume, provenAt),
                                () -> GuardResult.proven(
                                        attachment.ref(),
                                        "the attach never succeeded, and the kubelet no longer uses the volume"))
                        .then(() -> new Action.Detach(attachment, volume.label())))
                .orElse(GuardResult.PASS);
    }

    /** Until an evicted pod has gone, its attachment passes for one that is in use. */
    private static GuardResult left(Snapshot snapshot, PlannedPod planned) {
        return planned.in(snapshot)
                        .filter(pod -> pod.deleting() && !pod.finished())
                        .isPresent()
                ? GuardResult.Wait.forDeletion(planned.ref())
                : GuardResult.PASS;
    }

    private static GuardResult oldAttachmentsGone(Snapshot snapshot, Plan plan, List<NodeName> blamed) {
        return GuardResult.each(
                blamed,
                node -> Detached.check(
                        snapshot,
                        node,
                        plan.volumes().stream()
                                .filter(volume -> NoPodUsesVolume.user(snapshot, node, volume)
                                        .isEmpty())
                                .toList()));
    }

    /** Blames a replacement's node only after it has had its full time with no old attachment in the way. */
    private static Next watch(Snapshot snapshot, Journal journal, Pod pod, List<NodeName> blamed) {
        Plan plan = journal.plan();
        NodeName name = pod.boundNode();
        GuardResult cleared = oldAttachmentsGone(snapshot, plan, blamed);
        if (!(cleared instanceof GuardResult.Proven)) {
            return heldByCall(snapshot, journal, blamed).orElse(cleared);
        }
        String uid = String.valueOf(pod.uid());
        Journal.Entry since = journal.last(Action.Note.VERB, uid).orElse(null);
        if (since == null) {
            return cleared.then(() -> new Action.Note(
                    uid,
                    "give " + pod.label() + " time to start on " + name
                            + ", now that no old attachment is in its way"));
        }
        Duration patience = Steer.SteerFacts.of(plan.facts()).patience();
        if (snapshot.now().isBefore(since.at().plus(patience))) {
            return GuardResult.PASS;
        }
        GuardResult hanging = GuardResult.all(
                () -> SnapshotCovers.disks(snapshot, List.of(pod)), () -> CallHangs.check(snapshot, pod, patience));
        if (hanging instanceof GuardResult.Refuse) {
            // Not shown to hang. The controller may not even have asked for the attach yet: it sits out its wait for
            // the old one first.
            return GuardResult.PASS;
        }
        if (hanging instanceof GuardResult.Proven && attachedWithin(snapshot, pod, patience)) {
            return GuardResult.PASS;
        }
        if (hanging instanceof GuardResult.Proven
                && blamed.size() >= plan.nodes().size() + Steer.MOST_NODES) {
            return GuardResult.refuse("the volume has hung on " + (blamed.size() + 1)
                    + " nodes in a row, so the fault is the driver's or the storage system's");
        }
        return hanging instanceof GuardResult.Proven ? taint(snapshot, journal, name, hanging) : hanging;
    }

    /** The controller may have used up the pod's time before it asked for the attach, so that a sound mount has only just begun. */
    private static boolean attachedWithin(Snapshot snapshot, Pod pod, Duration patience) {
        return Disk.allOf(snapshot, pod).stream()
                .flatMap(disk -> disk.attachments(snapshot).stream())
                .filter(attachment -> attachment.attached() && attachment.node().equals(pod.node()))
                .flatMap(attachment -> Stream.ofNullable(attachment.created()))
                .anyMatch(asked -> snapshot.now().isBefore(asked.plus(patience)));
    }

    private static Optional<GuardResult> heldByCall(Snapshot snapshot, Journal journal, List<NodeName> blamed) {
        if (journal.last(Action.Evict.VERB)
                .filter(entry -> snapshot.now().isAfter(entry.at().plus(LONGEST_CALL)))
                .isEmpty()) {
            return Optional.empty();
        }
        return blamed.stream()
                .flatMap(name -> snapshot.node(name).stream())
                .filter(node -> journal.plan().volumes().stream()
                        .anyMatch(volume -> node.volumesInUse().contains(volume.uniqueName())
                                && NoPodUsesVolume.user(snapshot, node.name(), volume)
                                        .isEmpty()))
                .findFirst()
                .map(node -> GuardResult.refuse(
                                node.name()
                                        + " still has the volume in use because its mount call hangs, and detaching it now could leave it mounted on two nodes")
                        .with("end the hung call on " + node.name() + "; the moved pod then starts by itself")
                        .or("power the node off and fail it over"));
    }

    static Next soften(Snapshot snapshot, Journal journal) {
        List<NodeName> blamed = blamed(journal);
        boolean experiment = Steer.SteerFacts.of(journal.plan().facts()).experiment();
        return Next.inOrder(
                () -> SnapshotCovers.objects(snapshot, blamed.stream().map(ObjectRef::of)),
                () -> experiment
                        ? SnapshotCovers.tried(
                                snapshot,
                                journal.plan().pods().stream()
                                        .map(pod -> Need.of(
                                                Query.in(Kind.POD, pod.ref().namespace())))
                                        .toList())
                        : GuardResult.PASS,
                () -> Next.forEach(
                        blamed,
                        name -> snapshot.node(name)
                                .filter(node ->
                                        !SteeringTaints.of(journal.id(), node).isEmpty())
                                .map(node -> Next.act(new Action.Retaint(
                                        node,
                                        !experiment || attachedElsewhere(snapshot, journal.plan(), blamed)
                                                ? List.of(SteeringTaints.soft(snapshot.now()))
                                                : List.of(),
                                        SteeringTaints.of(journal.id(), node))))
                                .orElse(GuardResult.PASS)));
    }

    private static boolean attachedElsewhere(Snapshot snapshot, Plan plan, List<NodeName> blamed) {
        return successors(snapshot, plan)
                .anyMatch(pod -> pod.node() != null && !blamed.contains(pod.node()) && PodReady.hasMounted(pod));
    }

    /** A plugin that is frozen cannot undo the attach either, nor make the one that Kubernetes asks for on the next node. */
    private static GuardResult withdrawalAnswered(Snapshot snapshot, Plan plan, NodeName node) {
        return GuardResult.each(
                plan.volumes(),
                volume -> Detached.attachment(snapshot, node, volume)
                        .filter(attachment -> !attachment.attached()
                                && attachment.deleting()
                                && attachment.detachError() != null
                                && attachment.detachError().unanswered())
                        .<GuardResult>map(attachment -> GuardResult.refuse(
                                        "the driver answers neither the attach of " + volume.label() + " to " + node
                                                + " nor its withdrawal, so the volume cannot move and nothing shows that "
                                                + node + " is at fault")
                                .with("restart the driver's controller: run this fix again with --allow disruptive"))
                        .orElse(GuardResult.PASS));
    }
}
