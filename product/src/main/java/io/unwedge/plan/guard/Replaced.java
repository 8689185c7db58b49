package io.unwedge.plan.guard;

import io.unwedge.diagnose.Evidence;
import io.unwedge.plan.Destinations;
import io.unwedge.plan.GuardResult;
import io.unwedge.plan.Plan;
import io.unwedge.plan.PlannedPod;
import io.unwedge.plan.PodState;
import io.unwedge.snapshot.Condition;
import io.unwedge.snapshot.Kind;
import io.unwedge.snapshot.Meta;
import io.unwedge.snapshot.Need;
import io.unwedge.snapshot.ObjectRef;
import io.unwedge.snapshot.Pod;
import io.unwedge.snapshot.Query;
import io.unwedge.snapshot.Snapshot;
import io.unwedge.snapshot.Uid;
import io.unwedge.snapshot.Workload;
import java.time.Duration;
import java.time.Instant;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** The pods that waited are {@link PodReady Ready}, and so are the replacements of those that were removed. */
public final class Replaced {
    private static final Comparator<Pod> YOUNGEST_FIRST =
            Comparator.comparing(Replaced::created).reversed();

    /** The scheduler turns a pod down for a moment while its claim is made anew, or a pod that it must avoid is removed. */
    private static final Duration UNPLACED_AFTER = Duration.ofSeconds(60);

    private static final Duration UNPLACED_AS_FORESEEN_AFTER = Duration.ofSeconds(10);

    /** Karpenter keeps no room to spare, and launches a node only once the scheduler has turned a pod down. */
    private static final Duration UNPLACED_UNDER_KARPENTER_AFTER = Duration.ofMinutes(5);

    /** @param pod the one that was judged, or the removed one whose replacement is missing */
    private record Judged(ObjectRef pod, GuardResult verdict) {}

    private Replaced() {}

    public static boolean runs(Pod pod) {
        return !pod.deleting()
                && (pod.phase() == Pod.Phase.SUCCEEDED
                        || pod.containers().stream().anyMatch(container -> container.state() == Pod.State.RUNNING));
    }

    /** The pods among which replacements will appear. */
    public static GuardResult seeNeighbours(Snapshot snapshot, Stream<ObjectRef> pods) {
        return SnapshotCovers.all(
                snapshot,
                pods.map(pod -> Need.of(Query.in(Kind.POD, pod.namespace()))).toList());
    }

    /** For each owner: the pods that it has now apart from the removed ones, and one more for each that is still to be replaced. */
    public static List<Plan.Replacement> expected(Snapshot snapshot, List<PodRemoval> removals) {
        Set<Uid> removed = removals.stream().map(removal -> removal.pod().uid()).collect(Collectors.toSet());
        Map<Meta.Owner, List<Pod>> byOwner = new LinkedHashMap<>();
        removals.stream()
                .filter(PodRemoval::recreated)
                .map(PodRemoval::pod)
                .forEach(pod -> byOwner.computeIfAbsent(pod.owner(), owner -> new ArrayList<>())
                        .add(pod));
        List<Plan.Replacement> expected = new ArrayList<>();
        byOwner.forEach((owner, pods) -> {
            List<Pod> siblings = podsOf(snapshot, pods.get(0).ref().namespace(), owner)
                    .filter(pod -> counts(pod) && !removed.contains(pod.uid()))
                    .toList();
            // Most controllers replace a pod as soon as it is marked for deletion.
            long replaced = owner.keepsPodNames()
                    ? 0
                    : Math.min(
                            pods.stream().filter(pod -> pod.deleting()).count(),
                            siblings.stream().filter(pod -> !pod.everRan()).count());
            expected.add(new Plan.Replacement(
                    Objects.requireNonNull(pods.get(0).ref().namespace()),
                    owner,
                    siblings.size() + pods.size() - (int) replaced));
        });
        return expected;
    }

    /** An operator may make the owner anew along with its pod, so one of a kind that is not read is known by its name. */
    private static Stream<Pod> podsOf(Snapshot snapshot, @Nullable String namespace, Meta.Owner owner) {
        boolean byName = SnapshotCovers.ref(namespace, owner).isEmpty();
        return snapshot.pods().stream().filter(pod -> {
            Meta.Owner its = pod.owner();
            return its != null
                    && Objects.equals(namespace, pod.ref().namespace())
                    && (byName
                            ? its.kind().equals(owner.kind()) && its.name().equals(owner.name())
                            : its.equals(owner));
        });
    }

    private static boolean counts(Pod pod) {
        return !pod.deleting() && pod.phase() != Pod.Phase.FAILED;
    }

    private static Instant created(Pod pod) {
        return Objects.requireNonNullElse(pod.created(), Instant.EPOCH);
    }

    /** The last check of a recovery. */
    public static GuardResult check(Snapshot snapshot, Plan plan) {
        boolean moves = !plan.volumes().isEmpty();
        boolean detached = moves && Detached.check(snapshot, plan.node(), plan.volumes()) instanceof GuardResult.Proven;
        return each(snapshot, plan, pod -> {
            GuardResult ready =
                    PodReady.check(snapshot, pod, moves && !plan.node().equals(pod.node()), plan.made());
            return ready instanceof GuardResult.Wait wait && !PodReady.hasMounted(pod) && detached
                    ? new GuardResult.Wait(wait.reason() + "; the volumes have moved off " + plan.node())
                    : ready;
        });
    }

    /** A wait for something that comes before {@link #check}, with how far each pod has got meanwhile. */
    public static GuardResult alongside(Snapshot snapshot, Plan plan, GuardResult earlier) {
        if (!(earlier instanceof GuardResult.Wait wait)) {
            return earlier;
        }
        GuardResult pods = check(snapshot, plan);
        if (pods instanceof GuardResult.Wait others) {
            return new GuardResult.Wait(wait.reason(), wait.outlook(), others.pods());
        }
        return pods instanceof GuardResult.NeedsData ? pods : wait;
    }

    /** The same pods have their volumes, Ready or not. A step that waits only for the storage must not wait for an application. */
    public static GuardResult mounted(Snapshot snapshot, Plan plan) {
        return each(snapshot, plan, pod -> PodReady.hasMounted(pod) ? GuardResult.PASS : PodReady.notStarted(pod));
    }

    /** Judges every pod, so that each goes at its own pace. */
    private static GuardResult each(Snapshot snapshot, Plan plan, Function<Pod, GuardResult> test) {
        Function<Pod, Judged> judge =
                pod -> new Judged(pod.ref(), unplaced(snapshot, plan, pod).orElseGet(() -> test.apply(pod)));
        List<Judged> all = new ArrayList<>();
        for (Plan.Replacement replacement : plan.replacements()) {
            List<PlannedPod> removed = plan.pods().stream()
                    .filter(pod -> replacement.owner().equals(pod.owner()))
                    .toList();
            all.addAll(replaced(snapshot, plan, replacement, removed, judge));
        }
        // A pod that nothing would have replaced may start after all, and is then left where it is.
        plan.podsIn(snapshot)
                .filter(pod -> runs(pod)
                        && plan.replacements().stream()
                                .noneMatch(each -> each.owner().equals(pod.owner())))
                .map(judge)
                .forEach(all::add);
        plan.waiting().forEach(waiting -> all.addAll(waited(snapshot, plan, waiting, judge)));
        return together(all);
    }

    /** The wait with the best outlook decides, so no pod is given up on while another is on its way. */
    private static GuardResult together(List<Judged> all) {
        List<Need> needs = verdicts(all, GuardResult.NeedsData.class)
                .flatMap(more -> more.needs().stream())
                .distinct()
                .toList();
        if (!needs.isEmpty()) {
            return new GuardResult.NeedsData(needs);
        }
        Optional<GuardResult.Wait> best =
                verdicts(all, GuardResult.Wait.class).min(Comparator.comparing(GuardResult.Wait::outlook));
        Optional<GuardResult.Refuse> refusal =
                verdicts(all, GuardResult.Refuse.class).findFirst();
        if (refusal.isPresent() || best.isEmpty()) {
            return refusal.isPresent() ? refusal.get() : GuardResult.each(all, Judged::verdict);
        }
        String reason = best.get().outlook() == GuardResult.Wait.Outlook.UNPLACED
                ? verdicts(all, GuardResult.Wait.class)
                        .map(GuardResult.Wait::reason)
                        .distinct()
                        .collect(Collectors.joining("; "))
                : best.get().reason();
        Map<ObjectRef, PodState> states = new LinkedHashMap<>();
        all.forEach(judged -> states.putIfAbsent(judged.pod(), state(judged)));
        return new GuardResult.Wait(reason, best.get().outlook(), List.copyOf(states.values()));
    }

    private static <T extends GuardResult> Stream<T> verdicts(List<Judged> all, Class<T> type) {
        return all.stream().map(Judged::verdict).filter(type::isInstance).map(type::cast);
    }

    private static PodState state(Judged judged) {
        if (judged.verdict() instanceof GuardResult.Wait wait) {
            boolean unplaced = wait.outlook() == GuardResult.Wait.Outlook.UNPLACED;
            return new PodState(judged.pod(), false, (unplaced ? "" : "waiting ") + wait.reason());
        }
        return new PodState(
                judged.pod(),
                true,
                ((GuardResult.Proven) judged.verdict())
                        .evidence().stream()
                                .map(Evidence::text)
                                .findFirst()
                                .orElse("pod " + judged.pod().path() + " has its volumes"));
    }

    /** The scheduler has the last word. The plan's forecast only shortens the time for which it is doubted. */
    private static Optional<GuardResult> unplaced(Snapshot snapshot, Plan plan, Pod pod) {
        boolean karpenter = plan.nodes().stream()
                .flatMap(name -> snapshot.node(name).stream())
                .anyMatch(node -> node.labels().containsKey("karpenter.sh/nodepool"));
        Duration usual = Destinations.foresawNoPlace(plan, pod) ? UNPLACED_AS_FORESEEN_AFTER : UNPLACED_AFTER;
        Duration patience = karpenter ? UNPLACED_UNDER_KARPENTER_AFTER : usual;
        return Condition.find(pod.conditions(), "PodScheduled")
                .filter(scheduled -> pod.node() == null && scheduled.reason().equals("Unschedulable"))
                .filter(scheduled -> pod.created() != null
                        && !snapshot.readAt(pod.ref()).isBefore(pod.created().plus(patience)))
                .map(scheduled -> new GuardResult.Wait(
                        pod.label() + " has no node to go to (" + scheduled.message() + ")",
                        GuardResult.Wait.Outlook.UNPLACED,
                        List.of()));
    }

    /** A waiting pod that fails or is deleted has proved nothing, and its successor may wait just the same. */
    private static List<Judged> waited(Snapshot snapshot, Plan plan, PlannedPod waiting, Function<Pod, Judged> judge) {
        GuardResult seen = SnapshotCovers.objects(snapshot, Stream.of(waiting.ref()));
        if (!(seen instanceof GuardResult.Proven)) {
            return List.of(new Judged(waiting.ref(), seen));
        }
        Meta.Owner owner = waiting.owner();
        Optional<Pod> itself = waiting.in(snapshot).filter(pod -> owner == null ? !pod.deleting() : counts(pod));
        if (itself.isPresent() || owner == null) {
            return itself.map(judge).stream().toList();
        }
        String namespace = Objects.requireNonNull(waiting.ref().namespace());
        return replaced(snapshot, plan, new Plan.Replacement(namespace, owner, 1), List.of(waiting), judge);
    }

    /** A StatefulSet's replacements are read by name, which costs the same however many pods their namespace has. */
    private static List<Judged> replaced(
            Snapshot snapshot,
            Plan plan,
            Plan.Replacement replacement,
            List<PlannedPod> removed,
            Function<Pod, Judged> judge) {
        Meta.Owner owner = replacement.owner();
        String namespace = replacement.namespace();
        ObjectRef missing = removed.stream()
                .map(PlannedPod::ref)
                .min(Comparator.comparing(
                        ref -> snapshot.pod(ref).filter(Replaced::counts).isPresent()))
                .orElse(ObjectRef.pod(namespace, owner.name()));
        boolean named = owner.keepsPodNames() && !removed.isEmpty();
        GuardResult seen = SnapshotCovers.objects(
                snapshot,
                Stream.concat(
                        SnapshotCovers.ref(namespace, owner).stream(),
                        named ? removed.stream().map(PlannedPod::ref) : Stream.empty()));
        if (!(seen instanceof GuardResult.Proven)) {
            return List.of(new Judged(missing, seen));
        }
        String name = owner.kind().toLowerCase(Locale.ROOT) + "/" + namespace + "/" + owner.name();
        if (SnapshotCovers.ref(namespace, owner).isPresent()
                && workload(snapshot, replacement).isEmpty()) {
            return List.of(new Judged(
                    missing, GuardResult.proven(name, name + " has been deleted, and needs no replacement")));
        }
        List<Pod> namesakes = removed.stream()
                .flatMap(pod -> snapshot.pod(pod.ref()).stream())
                .filter(pod -> counts(pod) && owner.equals(pod.owner()))
                .toList();
        if (named && namesakes.size() == removed.size()) {
            return namesakes.stream().map(judge).toList();
        }
        GuardResult neighbours = seeNeighbours(snapshot, Stream.of(missing));
        if (!(neighbours instanceof GuardResult.Proven)) {
            return List.of(new Judged(missing, neighbours));
        }
        Successors found = successors(snapshot, plan, replacement, removed);
        List<Judged> judged = found.pods().stream().map(judge).toList();
        if (found.complete()) {
            return judged;
        }
        if (workload(snapshot, replacement)
                .map(Workload::retries)
                .filter(Workload.Retries::ended)
                .isPresent()) {
            return List.of(new Judged(
                    missing,
                    new GuardResult.Wait(
                            "for a pod of " + name + " to complete: the Job has ended or was suspended", true)));
        }
        if (judged.stream().anyMatch(each -> !(each.verdict() instanceof GuardResult.Proven))) {
            return judged;
        }
        GuardResult absent = new GuardResult.Wait(
                "for " + name
                        + " to create a replacement (if none appears, kube-controller-manager may have stopped receiving updates from the API server)");
        return Stream.concat(Stream.of(new Judged(missing, absent)), judged.stream())
                .toList();
    }

    private static Optional<Workload> workload(Snapshot snapshot, Plan.Replacement replacement) {
        return SnapshotCovers.ref(replacement.namespace(), replacement.owner())
                .flatMap(ref -> snapshot.find(ref, Workload.class))
                .filter(each -> Objects.equals(each.uid(), replacement.owner().uid()) && !each.deleting());
    }

    /** @param pods unless they are complete, also those that may keep the owner from creating the rest */
    private record Successors(List<Pod> pods, boolean complete) {}

    /**
     * A sibling neither stands in for a replacement nor holds the result up. The replacement is the pod of the same name or, unless a
     * StatefulSet owns it, any pod made since the plan. Failing those it is older than the plan, or no longer wanted: then the owner must
     * have all its pods, and the youngest are judged.
     */
    private static Successors successors(
            Snapshot snapshot, Plan plan, Plan.Replacement replacement, List<PlannedPod> removed) {
        Meta.Owner owner = replacement.owner();
        List<Pod> pods = podsOf(snapshot, replacement.namespace(), owner)
                .filter(Replaced::counts)
                .sorted(YOUNGEST_FIRST)
                .toList();
        Set<ObjectRef> names = removed.stream().map(PlannedPod::ref).collect(Collectors.toSet());
        Instant made = plan.made().truncatedTo(ChronoUnit.SECONDS);
        boolean byName = owner.keepsPodNames()
                || pods.stream().filter(pod -> names.contains(pod.ref())).count() == names.size();
        List<Pod> successors = pods.stream()
                .filter(pod ->
                        names.contains(pod.ref()) || (!byName && !created(pod).isBefore(made)))
                .toList();
        int lacking = Math.max(1, removed.size()) - successors.size();
        if (lacking <= 0) {
            return new Successors(successors, true);
        }
        int wanted = workload(snapshot, replacement)
                .filter(each -> each.retries() == null)
                .map(Workload::replicas)
                .orElse(replacement.running());
        if (pods.size() >= wanted) {
            Stream<Pod> youngest = pods.stream()
                    .filter(pod -> !successors.contains(pod))
                    .sorted(Comparator.comparing(Pod::everRan))
                    .limit(lacking);
            return new Successors(Stream.concat(successors.stream(), youngest).toList(), true);
        }
        Stream<Pod> failed = podsOf(snapshot, replacement.namespace(), owner)
                .filter(pod -> pod.phase() == Pod.Phase.FAILED && !created(pod).isBefore(made))
                .sorted(YOUNGEST_FIRST)
                .limit(1);
        // A StatefulSet creates no pod while one before it is not Ready, and a Job pauses after a failure.
        Stream<Pod> inTheWay = pods.stream().filter(pod -> byName && !pod.ready() && !pod.finished());
        return new Successors(
                Stream.of(successors.stream(), failed, inTheWay)
                        .flatMap(Function.identity())
                        .toList(),
                false);
    }
}
