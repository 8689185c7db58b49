package io.unwedge.audit;

import io.unwedge.diagnose.Advice;
import io.unwedge.diagnose.rule.DriverAttachers;
import io.unwedge.plan.GuardResult;
import io.unwedge.plan.Loss;
import io.unwedge.plan.Risk;
import io.unwedge.policy.Brake;
import io.unwedge.schedule.Destination;
import io.unwedge.schedule.VolumeTopology;
import io.unwedge.snapshot.ApiObject;
import io.unwedge.snapshot.Claim;
import io.unwedge.snapshot.Kind;
import io.unwedge.snapshot.Meta;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.ObjectRef;
import io.unwedge.snapshot.Pod;
import io.unwedge.snapshot.Snapshot;
import io.unwedge.trace.Disk;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Collectors;

/** Puts together what the planner would free and where the scheduler could then put it. */
final class Forecaster {
    /** What the planner says for one node. It says the same when the node's whole zone dies. */
    private record NodePlan(Map<ObjectRef, DeadNodeRun.Decision> decisions, List<Pod> freed, Set<ObjectRef> unsure) {}

    private final Inventory inventory;
    private final Snapshot snapshot;
    private final Map<NodeName, FenceStatus> fences;
    private final Set<Risk> allowed;
    private final Optional<StandingBrakes> brakes;
    private final Map<NodeName, List<Pod>> audited;
    private final Map<NodeName, NodePlan> plans = new HashMap<>();
    private final Map<String, List<Pod>> attachers = new HashMap<>();
    private final Map<String, Optional<DriverAttachers.Stoppage>> stoppages = new HashMap<>();
    private final Set<Kind> unread = EnumSet.noneOf(Kind.class);

    Forecaster(
            Inventory inventory,
            Map<NodeName, FenceStatus> fences,
            Set<Risk> allowed,
            Optional<StandingBrakes> brakes) {
        this.brakes = brakes;
        this.fences = fences;
        this.allowed = allowed;
        this.inventory = inventory;
        snapshot = inventory.snapshot();
        audited = inventory.pods().stream().collect(Collectors.groupingBy(Pod::boundNode));
    }

    /** The kinds that some forecast so far needed and did not have in full. */
    Set<Kind> unread() {
        return unread;
    }

    /**
     * Pods outside the scope take room too. Among equal priorities those that are failed over come first, since Kubernetes evicts the
     * others only minutes later.
     */
    List<Forecast> ifLost(Set<NodeName> lost) {
        List<Pod> pods = lost.stream()
                .flatMap(node -> audited.getOrDefault(node, List.of()).stream())
                .toList();
        if (pods.isEmpty()) {
            return List.of();
        }
        List<Pod> replaced = new ArrayList<>();
        lost.forEach(node -> replaced.addAll(plan(node).freed()));
        lost.forEach(node -> snapshot.podsOn(node).stream()
                .filter(this::isReplacedByKubernetes)
                .forEach(replaced::add));
        Map<ObjectRef, Destination> destinations = inventory.rescheduler().place(lost, replaced);
        boolean storm = brakes.filter(standing -> standing.isStorm(lost)).isPresent();
        return pods.stream()
                .map(pod -> unlessHeld(forecast(pod, lost, destinations), pod, storm))
                .toList();
    }

    /** No brake binds {@code fix}, so a pod that the controller would leave still moves at a person's word. */
    private Forecast unlessHeld(Forecast forecast, Pod pod, boolean storm) {
        if (!forecast.moves()) {
            return forecast;
        }
        return brakes.flatMap(standing -> standing.on(pod))
                .map(Brake::message)
                .or(() -> storm && isFencedByItsDetach(pod)
                        ? Optional.of("only a detach would fence it, and more nodes would be down than the policy's"
                                + " brakes.maxUnhealthyNodes allows")
                        : Optional.empty())
                .map(why -> new Forecast(
                        pod.ref(),
                        pod.boundNode(),
                        Forecast.Outcome.NEEDS_CONSENT,
                        forecast.certain(),
                        forecast.reason() + ", but the controller would leave it: " + why,
                        Improvements.PAST_THE_POLICY))
                .orElse(forecast);
    }

    private boolean isReplacedByKubernetes(Pod pod) {
        Meta.Owner owner = pod.owner();
        return Inventory.isSettled(pod)
                && owner != null
                && !Inventory.belongsToItsNode(pod)
                && !owner.keepsPodNames()
                && Disk.allOf(snapshot, pod).stream().allMatch(Disk::nodeLocal);
    }

    private NodePlan plan(NodeName node) {
        return plans.computeIfAbsent(node, absent -> {
            DeadNodeRun run = new DeadNodeRun(snapshot, node, allowed);
            Map<ObjectRef, DeadNodeRun.Decision> decisions = new HashMap<>();
            Set<ObjectRef> unsure = new HashSet<>();
            for (Pod pod : audited.getOrDefault(node, List.of())) {
                if (DeadNodeRun.canPlanFor(pod)) {
                    decisions.put(pod.ref(), run.decide(pod));
                    for (ObjectRef assumed : run.assumedFor(pod)) {
                        unread.add(assumed.kind());
                        unsure.add(pod.ref());
                    }
                }
            }
            return new NodePlan(
                    decisions,
                    snapshot.podsOn(node).stream()
                            .filter(pod -> Inventory.isSettled(pod) && run.replaces(pod))
                            .toList(),
                    unsure);
        });
    }

    private Forecast forecast(Pod pod, Set<NodeName> lost, Map<ObjectRef, Destination> destinations) {
        NodePlan plan = plan(pod.boundNode());
        DeadNodeRun.Decision decision = plan.decisions().get(pod.ref());
        if (decision == null) {
            unread.add(Kind.POD);
            return unknown(pod, "it was not seen as the API server holds it");
        }
        Optional<ObjectRef> unseen = unseenStorage(pod);
        if (unseen.isPresent()) {
            unread.add(unseen.get().kind());
            return unknown(pod, unseen.get() + " was not seen");
        }
        Optional<Destination.LocalVolume> local = VolumeTopology.localClaim(snapshot, pod);
        if (local.isPresent()) {
            return stays(pod, pod.label() + " " + local.get().describe(), Improvements.of(local.get()));
        }
        if (decision instanceof DeadNodeRun.Refused refused) {
            return stays(pod, refused.refusal().reason(), Improvements.ofRefused(pod, refused.refusal()));
        }
        if (!(decision instanceof DeadNodeRun.Freed freed)) {
            return stays(
                    pod,
                    pod.label()
                            + " has no volume that another node could reach, so a fail-over leaves it to Kubernetes",
                    Improvements.OTHER_STORAGE);
        }
        boolean certain = true;
        // A pod that nothing recreates has no destination.
        Destination destination = destinations.get(pod.ref());
        if (destination instanceof Destination.Unknown unknown) {
            unknown.unread().forEach(query -> unread.add(query.kind()));
            if (unknown.unread().isEmpty()) {
                unread.add(unknown.soFar() == null ? Kind.NODE : Kind.POD);
            }
            if (unknown.soFar() == null) {
                return unknown(pod, "the Nodes were not all seen");
            }
            destination = unknown.soFar();
            certain = false;
        }
        if (destination != null && !(destination instanceof Destination.Fits)) {
            return new Forecast(
                    pod.ref(),
                    pod.boundNode(),
                    Forecast.Outcome.STAYS,
                    certain,
                    pod.label() + " " + destination.describe(),
                    Improvements.of(destination));
        }
        for (String driver :
                destinations.containsKey(pod.ref()) ? inventory.attachingDrivers(pod) : List.<String>of()) {
            DriverAttachers.Stoppage stoppage = stoppages
                    .computeIfAbsent(driver, absent -> DriverAttachers.stoppage(inventory.facts(), driver))
                    .orElse(null);
            if (stoppage != null) {
                return new Forecast(
                        pod.ref(),
                        pod.boundNode(),
                        Forecast.Outcome.STAYS,
                        stoppage.certain(),
                        pod.label() + " cannot have its volume attached elsewhere: the controller of " + driver
                                + (stoppage.certain() ? " is not" : " may not be") + " at work, since "
                                + stoppage.why(),
                        List.of(stoppage.help()));
            }
        }
        Optional<String> orphaned = inventory.attachingDrivers(pod).stream()
                .filter(driver -> destinations.containsKey(pod.ref()) && hasNoController(driver, lost, destinations))
                .findFirst();
        if (orphaned.isPresent()) {
            return stays(
                    pod,
                    pod.label() + " cannot have its volume attached elsewhere: the controller of " + orphaned.get()
                            + " is down, or is lost too and has no place",
                    Improvements.SECOND_CONTROLLER);
        }
        certain &= !plan.unsure().contains(pod.ref());
        GuardResult.Refuse refusal = freed.withoutConsent();
        if (refusal != null || destination == null) {
            return new Forecast(
                    pod.ref(),
                    pod.boundNode(),
                    refusal == null ? Forecast.Outcome.STAYS : Forecast.Outcome.NEEDS_CONSENT,
                    certain,
                    refusal == null ? new Loss.NotRecreated().describe(pod.ref().path()) : refusal.reason(),
                    Improvements.ofLosses(freed.planned(), refusal));
        }
        if (!allowed.contains(Risk.DISRUPTIVE) && isFencedByItsDetach(pod)) {
            return new Forecast(
                    pod.ref(),
                    pod.boundNode(),
                    Forecast.Outcome.NEEDS_CONSENT,
                    certain,
                    pod.label() + " " + destination.describe()
                            + ", but only the detach of its disks would fence it, which is disruptive",
                    Improvements.BESIDES_THE_DETACH);
        }
        Optional<Pod> rival = inventory.rivalOf(pod);
        return new Forecast(
                pod.ref(),
                pod.boundNode(),
                Forecast.Outcome.MOVES,
                certain && rival.isEmpty() && pod.everRan(),
                pod.label() + " " + destination.describe()
                        + (pod.everRan() ? "" : ", although it has not started where it is")
                        + rival.map(other -> ", but starts only if it gets the same node as " + other.label())
                                .orElse(""),
                List.of());
    }

    /** Any other pod of a node without a provider waits for somebody to state that it is off, which is a hazard. */
    private boolean isFencedByItsDetach(Pod pod) {
        return fences.get(pod.boundNode()) instanceof FenceStatus.ByDetach detach
                && detach.storage().pod(snapshot, pod) instanceof GuardResult.Proven;
    }

    private Optional<ObjectRef> unseenStorage(Pod pod) {
        return pod.claims().stream()
                .map(claim -> snapshot.claim(claim)
                        .map(Claim::volume)
                        .map(ObjectRef::of)
                        .orElse(claim))
                .filter(ref -> !snapshot.knownAbsent(ref)
                        && snapshot.find(ref, ApiObject.class)
                                .filter(seen -> seen.meta().detail() == Meta.Detail.FULL)
                                .isEmpty())
                .findFirst();
    }

    /** One that dies with the node comes back if the scheduler can place it. */
    private boolean hasNoController(String driver, Set<NodeName> lost, Map<ObjectRef, Destination> destinations) {
        List<Pod> pods = attachers.computeIfAbsent(driver, inventory::attachers);
        return !pods.isEmpty()
                && pods.stream()
                        .allMatch(pod -> lost.contains(pod.boundNode())
                                ? destinations.get(pod.ref()) instanceof Destination.Nowhere
                                        || destinations.get(pod.ref()) instanceof Destination.NoRoom
                                : !DriverAttachers.canAttach(pod));
    }

    private static Forecast stays(Pod pod, String reason, List<Advice> help) {
        return new Forecast(pod.ref(), pod.boundNode(), Forecast.Outcome.STAYS, true, reason, help);
    }

    /** Unknown means no. */
    private static Forecast unknown(Pod pod, String why) {
        return new Forecast(
                pod.ref(),
                pod.boundNode(),
                Forecast.Outcome.STAYS,
                false,
                "nothing shows that " + pod.label() + " could move: " + why,
                List.of(new Advice("audit the cluster itself, or an archive of it", List.of("unwedge", "collect"))));
    }
}
