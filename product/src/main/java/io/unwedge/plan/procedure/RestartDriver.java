package io.unwedge.plan.procedure;

import io.unwedge.cause.Confidence;
import io.unwedge.diagnose.Evidence;
import io.unwedge.diagnose.Finding;
import io.unwedge.plan.Action;
import io.unwedge.plan.Consent;
import io.unwedge.plan.GuardResult;
import io.unwedge.plan.Incident;
import io.unwedge.plan.Journal;
import io.unwedge.plan.Next;
import io.unwedge.plan.Plan;
import io.unwedge.plan.PlanFacts;
import io.unwedge.plan.PlannedPod;
import io.unwedge.plan.Procedure;
import io.unwedge.plan.Proposal;
import io.unwedge.plan.Purpose;
import io.unwedge.plan.guard.DriverFails;
import io.unwedge.plan.guard.DriverPlumbing;
import io.unwedge.plan.guard.DriversKnown;
import io.unwedge.plan.guard.MountsOutliveDriver;
import io.unwedge.plan.guard.NodeAlive;
import io.unwedge.plan.guard.OptOut;
import io.unwedge.plan.guard.PodRemoval;
import io.unwedge.plan.guard.Replaced;
import io.unwedge.plan.guard.SnapshotCovers;
import io.unwedge.snapshot.Attachment;
import io.unwedge.snapshot.Kind;
import io.unwedge.snapshot.ObjectRef;
import io.unwedge.snapshot.Pod;
import io.unwedge.snapshot.Query;
import io.unwedge.snapshot.Snapshot;
import io.unwedge.text.English;
import io.unwedge.trace.Disk;
import io.unwedge.trace.PluginSockets;
import java.time.Instant;
import java.util.List;
import java.util.Objects;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Evicts the one pod of a CSI driver that a finding blames, so that its owner makes another. Nothing is released and no node is marked:
 * the kubelet and the attach-detach controller repeat their calls by themselves.
 */
final class RestartDriver extends Procedure {
    /**
     * @param drivers those of the pod's drivers that the stuck volumes wait for
     * @param attachments those that wait for the driver's controller; empty if the pod is a node's plugin
     * @param baseline null unless only the kubelet's counts can show that the plugin fails
     */
    private record DriverFacts(
            List<String> drivers, List<ObjectRef> attachments, DriverFails.@Nullable Unanswered baseline) {
        static DriverFacts of(PlanFacts facts) {
            return new DriverFacts(
                    facts.list("driver"),
                    facts.list("attachments").stream()
                            .map(name -> new ObjectRef(Kind.ATTACHMENT, null, name))
                            .toList(),
                    facts.text("unanswered").isEmpty()
                            ? null
                            : new DriverFails.Unanswered(
                                    Long.parseLong(facts.text("unanswered")), Instant.parse(facts.text("sampled"))));
        }

        void store(Plan.Draft draft) {
            draft.facts = draft.facts
                    .with("driver", drivers)
                    .with(
                            "attachments",
                            attachments.stream().map(ObjectRef::name).toList());
            if (baseline != null) {
                draft.facts = draft.facts.with("unanswered", baseline.calls()).with("sampled", baseline.at());
            }
        }
    }

    RestartDriver() {
        super("restart-driver", Purpose.RESTART);
    }

    static boolean mayFix(Finding finding) {
        return !finding.driverPods().isEmpty() && finding.confidence() != Confidence.POSSIBLE;
    }

    /** An incident without nodes is about the driver's controller. */
    Proposal propose(Snapshot snapshot, Incident incident, Consent consent) {
        List<ObjectRef> blamed = incident.findings().stream()
                .flatMap(finding -> finding.driverPods().stream())
                .toList();
        return GuardResult.all(
                        () -> Replaced.seeNeighbours(snapshot, blamed.stream()),
                        () -> SnapshotCovers.podsOf(snapshot, incident),
                        () -> SnapshotCovers.disks(snapshot, incident.pods(snapshot)),
                        () -> SnapshotCovers.objects(
                                snapshot, incident.volumes().stream().map(ObjectRef::of)),
                        () -> incident.nodes().isEmpty()
                                ? SnapshotCovers.queries(snapshot, Query.all(Kind.ATTACHMENT))
                                : GuardResult.PASS)
                .thenPropose(seen -> blamed.stream()
                        .flatMap(ref -> snapshot.pod(ref).stream())
                        .filter(pod -> pod.node() != null
                                && !pod.deleting()
                                && (incident.nodes().isEmpty()
                                        || incident.nodes().contains(pod.node())))
                        .findFirst()
                        .map(pod -> propose(snapshot, incident, consent, pod))
                        .orElse(Proposal.NOT_APPLICABLE));
    }

    private Proposal propose(Snapshot snapshot, Incident incident, Consent consent, Pod pod) {
        boolean controller = incident.nodes().isEmpty();
        List<Disk> disks = stuckDisks(snapshot, incident).stream()
                .filter(disk -> !disk.csiDriver().isEmpty())
                .toList();
        List<ObjectRef> attachments = disks.stream()
                .filter(disk -> controller)
                .flatMap(disk -> disk.attachments(snapshot).stream())
                .filter(Attachment::pending)
                .map(Attachment::ref)
                .distinct()
                .toList();
        if (disks.isEmpty() || (controller && attachments.isEmpty())) {
            return Proposal.NOT_APPLICABLE;
        }
        List<String> drivers = disks.stream()
                .map(Disk::csiDriver)
                .filter(driver -> controller
                        || PluginSockets.directories(pod).stream()
                                .anyMatch(name -> PluginSockets.isNamedAfter(name, driver)))
                .distinct()
                .toList();
        if (controller && drivers.size() > 1) {
            return GuardResult.refuse("cannot tell which of " + English.list(drivers) + " " + pod.label() + " serves");
        }
        GuardResult restartable = restartable(
                snapshot,
                pod,
                drivers,
                () -> controller
                        ? DriverFails.controller(snapshot, attachments)
                        : DriverFails.suspected(snapshot, pod, drivers));
        return OptOut.screen(
                snapshot,
                restartable.thenPropose(evidence -> {
                    DriverFacts facts = new DriverFacts(
                            drivers,
                            attachments,
                            controller
                                    ? null
                                    : DriverFails.baseline(snapshot, pod, drivers)
                                            .orElse(null));
                    PodRemoval removal = removal(snapshot, pod);
                    Plan.Draft draft = new Plan.Draft();
                    removal.addTo(draft);
                    if (facts.baseline() != null) {
                        draft.check("wait for another call to the driver to go unanswered, and stop here if none does");
                    }
                    draft.step(
                            new Action.Evict(pod),
                            removal.risks(),
                            evidence.stream().map(Evidence::text).collect(Collectors.joining(", and ")));
                    draft.replacements.addAll(Replaced.expected(snapshot, List.of(removal)));
                    incident.pods(snapshot).stream()
                            .filter(stuck -> controller || incident.nodes().contains(stuck.node()))
                            .forEach(draft::waitFor);
                    draft.check("verify that its replacement is Ready, and that what waited for the driver goes on");
                    draft.note(
                            "a restart does not tell why the driver failed, and its log goes with the pod: save that first",
                            "kubectl",
                            "logs",
                            "-n",
                            String.valueOf(pod.ref().namespace()),
                            pod.ref().name(),
                            "--all-containers");
                    facts.store(draft);
                    return offer(
                            snapshot,
                            draft,
                            pod.boundNode(),
                            incident.cause(),
                            "restart " + pod.label() + " of CSI driver " + English.list(drivers));
                }),
                consent.scope());
    }

    /** A finding does not list inline volumes. Nothing in a controller's pod names its driver, so there they count only for want of others. */
    private static List<Disk> stuckDisks(Snapshot snapshot, Incident incident) {
        List<Disk> named = incident.disks(snapshot);
        Stream<Disk> ofPods = incident.pods(snapshot).stream().flatMap(stuck -> Disk.allOf(snapshot, stuck).stream());
        if (!incident.nodes().isEmpty()) {
            return Stream.concat(named.stream(), ofPods).toList();
        }
        return named.isEmpty()
                ? ofPods.filter(disk -> disk.volume() == null && disk.attachable(snapshot))
                        .toList()
                : named;
    }

    /** A driver's pod is made to be replaced, as in any rollout of it, so what it keeps on its node is named and needs no approval. */
    private static PodRemoval removal(Snapshot snapshot, Pod pod) {
        return DriverPlumbing.leftOutOf(PodRemoval.ofSuperseded(snapshot, pod));
    }

    private static GuardResult restartable(
            Snapshot snapshot, Pod pod, List<String> drivers, Supplier<GuardResult> fails) {
        List<String> served = Stream.concat(drivers.stream(), PluginSockets.directories(pod).stream())
                .distinct()
                .toList();
        return GuardResult.all(
                () -> PodRemoval.see(snapshot, List.of(pod)),
                () -> removal(snapshot, pod).recreated()
                        ? GuardResult.PASS
                        : GuardResult.refuse("nothing would recreate " + pod.label()),
                // Only a ReplicaSet replaces a pod whose kubelet cannot finish the delete.
                () -> Objects.requireNonNull(pod.owner()).kind().equals(Kind.REPLICA_SET.apiKind())
                        ? GuardResult.PASS
                        : NodeAlive.check(snapshot, pod.boundNode()),
                () -> returnsToItsNode(snapshot, pod),
                () -> DriversKnown.check(snapshot, pod),
                fails,
                () -> DriversKnown.byFullName(snapshot, pod)
                        ? MountsOutliveDriver.check(snapshot, pod, served)
                        : MountsOutliveDriver.checkAll(snapshot, pod));
    }

    /** A DaemonSet leaves its pod on a node that is tainted later, but makes no new one there. */
    private static GuardResult returnsToItsNode(Snapshot snapshot, Pod pod) {
        if (!Objects.requireNonNull(pod.owner()).kind().equals(Kind.DAEMON_SET.apiKind())) {
            return GuardResult.PASS;
        }
        return snapshot.node(pod.boundNode()).orElseThrow().taints().stream()
                .filter(taint -> taint.blocksScheduling() && !pod.placement().tolerates(taint))
                .findFirst()
                .<GuardResult>map(taint -> GuardResult.refuse("nothing would recreate " + pod.label()
                                + ", which does not tolerate the taint " + taint.key() + " of " + pod.node())
                        .with("remove that taint, or have the driver's DaemonSet tolerate it"))
                .orElse(GuardResult.PASS);
    }

    @Override
    public Next next(Snapshot snapshot, Journal journal) {
        Plan plan = journal.plan();
        DriverFacts facts = DriverFacts.of(plan.facts());
        return Next.inOrder(
                () -> Replaced.seeNeighbours(snapshot, plan.pods().stream().map(PlannedPod::ref)),
                () -> SnapshotCovers.objects(
                        snapshot,
                        Stream.concat(
                                facts.attachments().stream(),
                                plan.waiting().stream().map(PlannedPod::ref))),
                () -> Next.forEach(
                        plan.podsIn(snapshot).filter(pod -> !pod.deleting()).toList(),
                        pod -> GuardResult.all(
                                        () -> restartable(
                                                snapshot,
                                                pod,
                                                facts.drivers(),
                                                () -> facts.attachments().isEmpty()
                                                        ? DriverFails.confirmed(
                                                                snapshot, pod, facts.drivers(), facts.baseline())
                                                        : DriverFails.controller(snapshot, facts.attachments())),
                                        () -> removal(snapshot, pod).within(plan))
                                .then(() -> new Action.Evict(pod))),
                () -> Replaced.check(snapshot, plan),
                () -> served(snapshot, plan, facts));
    }

    private static GuardResult served(Snapshot snapshot, Plan plan, DriverFacts facts) {
        return GuardResult.all(
                () -> GuardResult.each(
                        facts.attachments(),
                        ref -> snapshot.find(ref, Attachment.class)
                                        .filter(Attachment::pending)
                                        .isPresent()
                                ? new GuardResult.Wait("for the driver to finish with " + ref)
                                : GuardResult.PASS),
                () -> GuardResult.each(
                        plan.waiting(),
                        waiting -> waiting.in(snapshot).filter(Pod::deleting).isPresent()
                                ? GuardResult.Wait.forDeletion(waiting.ref())
                                : GuardResult.PASS));
    }
}
