package io.unwedge.audit;

import io.unwedge.cause.Cause;
import io.unwedge.diagnose.Diagnoser;
import io.unwedge.diagnose.Scope;
import io.unwedge.diagnose.rule.DriverAttachers;
import io.unwedge.host.Inspection;
import io.unwedge.plan.Risk;
import io.unwedge.policy.Policy;
import io.unwedge.snapshot.Gap;
import io.unwedge.snapshot.Kind;
import io.unwedge.snapshot.Need;
import io.unwedge.snapshot.Node;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.Pod;
import io.unwedge.snapshot.Query;
import io.unwedge.snapshot.Snapshot;
import io.unwedge.snapshot.Workload;
import io.unwedge.text.English;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.EnumSet;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Plays out the loss of each node and each zone, and looks for hazards. */
public final class Auditor {
    /** What to list of a cluster. */
    public static final List<Kind> KINDS = List.of(
            Kind.POD,
            Kind.NODE,
            Kind.CLAIM,
            Kind.VOLUME,
            Kind.ATTACHMENT,
            Kind.CSI_NODE,
            Kind.CSI_DRIVER,
            Kind.STORAGE_CLASS,
            Kind.NAMESPACE,
            Kind.DEPLOYMENT,
            Kind.REPLICA_SET,
            Kind.STATEFUL_SET,
            Kind.DAEMON_SET,
            Kind.REPLICATION_CONTROLLER,
            Kind.JOB);

    private static final List<String> ZONE_LABELS =
            List.of("topology.kubernetes.io/zone", "failure-domain.beta.kubernetes.io/zone");

    private final Diagnoser diagnoser;
    private final Snapshot snapshot;
    private final Inventory inventory;

    public Auditor(Diagnoser diagnoser, Snapshot snapshot, Scope scope) {
        this.diagnoser = diagnoser;
        this.snapshot = snapshot;
        inventory = Inventory.of(diagnoser.facts(snapshot, scope));
    }

    /** The nodes in scope. */
    public List<NodeName> nodes() {
        return inventory.nodes();
    }

    /** What to read besides {@link #KINDS}: the Leases that show whether the drivers' controllers are at work. */
    public List<Query> attacherLeases() {
        return inventory.pods().stream()
                .flatMap(pod -> inventory.attachingDrivers(pod).stream())
                .distinct()
                .flatMap(driver -> DriverAttachers.leases(inventory.facts(), driver).stream())
                .toList();
    }

    /** The nodes whose {@link FenceStatus} the audit needs. */
    public List<NodeName> toFence() {
        return NodeHazards.toFence(inventory);
    }

    /** As if {@code fix} were given the allowed risks. A policy that recovers dead nodes adds its own risks, and its brakes. */
    public AuditResult audit(
            Map<NodeName, FenceStatus> fences,
            Set<Risk> allowed,
            Optional<Policy> policy,
            boolean withZones,
            Predicate<Hazard> accepted) {
        Optional<Policy> recovering = policy.filter(given -> onDeadNodes(given).recover());
        Set<Risk> risks = new HashSet<>(allowed);
        recovering.ifPresent(given -> risks.addAll(onDeadNodes(given).allowed()));
        Forecaster forecaster =
                new Forecaster(inventory, fences, risks, recovering.map(given -> new StandingBrakes(given, snapshot)));
        Map<NodeName, List<Forecast>> nodes = new LinkedHashMap<>();
        inventory.nodes().forEach(node -> nodes.put(node, forecaster.ifLost(Set.of(node))));
        Map<String, List<Forecast>> zones = new LinkedHashMap<>();
        if (withZones) {
            zones().forEach((zone, members) -> {
                if (members.stream().anyMatch(nodes::containsKey)) {
                    zones.put(zone, forecaster.ifLost(members));
                }
            });
        }
        List<Inspection> inspections = inventory.nodes().stream()
                .flatMap(node -> snapshot.latest(node, Inspection.class).stream())
                .toList();
        List<Hazard> hazards = hazards(fences, inspections);
        return new AuditResult(
                nodes,
                zones,
                hazards.stream().filter(accepted.negate()).toList(),
                hazards.stream().filter(accepted).toList(),
                missing(forecaster.unread()),
                Stream.concat(policy.map(Auditor::describe).stream(), notes(fences, inspections).stream())
                        .toList(),
                snapshot.cluster());
    }

    private static Policy.Rule onDeadNodes(Policy policy) {
        return policy.rule(Cause.NODE_DOWN_HOLDING_VOLUME);
    }

    private static String describe(Policy policy) {
        Policy.Rule rule = onDeadNodes(policy);
        if (!rule.recover()) {
            return "the RecoveryPolicy only observes dead nodes, so no pod moves until somebody runs fix";
        }
        return "the RecoveryPolicy's exclusions and brakes were applied"
                + (rule.allowed().isEmpty()
                        ? ""
                        : ", and it allows "
                                + Risk.join(rule.allowed().stream().sorted().toList()));
    }

    /** The loss of the only zone is the loss of the cluster, which no fail-over mends. */
    private Map<String, Set<NodeName>> zones() {
        Map<String, Set<NodeName>> zones = new TreeMap<>();
        for (Node node : snapshot.nodes()) {
            ZONE_LABELS.stream()
                    .flatMap(label -> Stream.ofNullable(node.labels().get(label)))
                    .findFirst()
                    .ifPresent(zone -> zones.computeIfAbsent(zone, absent -> new LinkedHashSet<>())
                            .add(node.name()));
        }
        return zones.size() < 2 ? Map.of() : zones;
    }

    private List<Hazard> hazards(Map<NodeName, FenceStatus> fences, List<Inspection> inspections) {
        Set<List<Object>> seen = new HashSet<>();
        return Stream.of(
                        VolumeHazards.deletedInUse(inventory),
                        VolumeHazards.forcedDetach(inventory),
                        NodeHazards.leftovers(
                                inventory,
                                inspections.isEmpty()
                                        ? List.of()
                                        : diagnoser
                                                .diagnose(snapshot, Scope.EVERYTHING)
                                                .findings()),
                        NodeHazards.unfenced(inventory, fences),
                        NodeHazards.missingHelpers(inventory, inspections),
                        DriverHazards.missingPlugins(inventory),
                        DriverHazards.singleControllers(inventory),
                        DriverHazards.fullNodes(inventory),
                        WorkloadHazards.rollingUpdates(inventory),
                        WorkloadHazards.sharedDisks(inventory),
                        WorkloadHazards.ownership(inventory))
                .flatMap(List::stream)
                .filter(hazard -> seen.add(
                        List.of(hazard.id(), hazard.subject(), hazard.id().oncePerSubject() ? "" : hazard.summary())))
                .sorted(Comparator.comparing(Hazard::id).thenComparing(Hazard::subject))
                .toList();
    }

    private List<String> missing(Set<Kind> unread) {
        Set<Kind> kinds = EnumSet.noneOf(Kind.class);
        kinds.addAll(unread);
        Stream.of(Kind.POD, Kind.NODE)
                .filter(kind -> !snapshot.covers(Query.all(kind)))
                .forEach(kinds::add);
        inventory.pods().stream()
                .map(inventory::workloadOf)
                .filter(owner -> owner.kind() == Kind.DEPLOYMENT
                        && snapshot.find(owner, Workload.class).isEmpty()
                        && !snapshot.knownAbsent(owner))
                .findAny()
                .ifPresent(owner -> kinds.add(Kind.DEPLOYMENT));
        List<String> missing = new ArrayList<>();
        if (snapshot.live()) {
            snapshot.gaps().stream()
                    .filter(gap -> gap.need() instanceof Need.Objects objects
                            ? objects.query().name() == null
                                    && KINDS.contains(objects.query().kind())
                            : gap.need() instanceof Need.FromNode probe
                                    && probe.probe() == Need.Probe.INSPECTION
                                    && gap.why() != Gap.Why.NOT_OFFERED)
                    .forEach(gap -> missing.add(gap.what() + ": " + gap.detail()));
            kinds.removeIf(kind -> snapshot.gap(Need.of(Query.all(kind))).isPresent());
        }
        if (!kinds.isEmpty()) {
            missing.add("a full list of the "
                    + English.list(kinds.stream().map(Kind::resource).toList(), kinds.size()) + ", as JSON or YAML");
        }
        return missing;
    }

    private List<String> notes(Map<NodeName, FenceStatus> fences, List<Inspection> inspections) {
        List<String> notes = new ArrayList<>();
        List<NodeName> down = snapshot.nodes().stream()
                .filter(node -> node.readiness().isPresent() && !node.ready())
                .map(Node::name)
                .toList();
        if (!down.isEmpty()) {
            notes.add("already not Ready, and so no place for any pod: " + English.list(down));
        }
        List<String> waiting = inventory.facts().podsInScope().stream()
                .filter(pod -> !pod.claims().isEmpty()
                        && !pod.finished()
                        && (pod.deleting() || pod.phase() == Pod.Phase.PENDING))
                .map(pod -> pod.ref().path())
                .toList();
        if (!waiting.isEmpty()) {
            notes.add("pending or terminating now, which a diagnosis would look into: " + English.list(waiting));
        }
        fences.values().stream()
                .flatMap(fence ->
                        fence instanceof FenceStatus.Unchecked unchecked ? Stream.of(unchecked.why()) : Stream.empty())
                .distinct()
                .forEach(why -> notes.add("fences were not checked: " + why));
        int uninspected = inventory.nodes().size() - inspections.size();
        if (uninspected > 0) {
            notes.add("mount helpers and leftover mounts were not checked on " + English.count(uninspected, "node")
                    + "; that takes node access");
        }
        return notes;
    }
}
