package io.unwedge.simulation;

import io.unwedge.controller.ControllerPlanning;
import io.unwedge.diagnose.Finding;
import io.unwedge.diagnose.Scope;
import io.unwedge.gather.Gathered;
import io.unwedge.gather.Gatherer;
import io.unwedge.plan.Action;
import io.unwedge.plan.Journal;
import io.unwedge.plan.Plan;
import io.unwedge.plan.Risk;
import io.unwedge.plan.procedure.Planner;
import io.unwedge.policy.Attempt;
import io.unwedge.policy.Brake;
import io.unwedge.policy.BrakeReadings;
import io.unwedge.policy.ClusterHealth;
import io.unwedge.policy.Decision;
import io.unwedge.policy.IncidentKey;
import io.unwedge.policy.IncidentRecord;
import io.unwedge.policy.Policy;
import io.unwedge.policy.UnderWay;
import io.unwedge.recover.Actuator;
import io.unwedge.recover.Agenda;
import io.unwedge.recover.Executor;
import io.unwedge.recover.Ports;
import io.unwedge.recover.Recovery;
import io.unwedge.recover.Sleeper;
import io.unwedge.simulation.model.Cluster;
import io.unwedge.simulation.model.FenceDevice;
import io.unwedge.simulation.model.ModelTime;
import io.unwedge.simulation.model.NodeMachine;
import io.unwedge.simulation.promise.ControllerObeysItsPolicy;
import io.unwedge.simulation.promise.ControllerObeysItsPolicy.Restraint;
import io.unwedge.snapshot.Kind;
import io.unwedge.snapshot.Node;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.Query;
import io.unwedge.snapshot.Selector;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * A controller in the operator's place, with a drawn policy and a person who pauses it and approves its plans. The planning, the
 * {@link Decision} and the executor are the product's. This stands in for the watches, the records and the threads: each pass diagnoses
 * the whole cluster, and takes the incidents in turn. It reads no disruption budgets or storage outages, and recreates no pods.
 */
final class SimulatedController {
    private static final Set<Risk> ALL_RISKS = Set.of(Risk.DISRUPTIVE, Risk.LOSSY);
    private static final Duration STUCK_AFTER = Duration.ofSeconds(30);
    private static final Scope SCOPE = new Scope(null, null, Selector.EVERYTHING, STUCK_AFTER);

    /** Each kind of decision that was taken, with its reason. */
    final Set<String> decided = new TreeSet<>();

    private final Rig rig;
    private final Cluster cluster;
    private final ModelTime time;
    private final Set<Risk> allowed;
    private final Duration timeout;
    private final Policy.Limits limits;
    private final boolean nodeAccess;
    private final ControllerObeysItsPolicy checker;
    private final Map<IncidentKey, StoredRecord> records = new HashMap<>();
    private final List<Attempt> history = new ArrayList<>();
    private int passes;
    private int incidents;

    /** A VolumeRecovery, which outlives a leader. */
    private final class StoredRecord {
        final String name = "incident-" + ++incidents;
        int attempts;
        String approval = "";

        @Nullable
        Instant notBefore;

        IncidentRecord read() {
            return new IncidentRecord(name, name, attempts, approval, notBefore);
        }
    }

    SimulatedController(Rig rig) {
        this.rig = rig;
        cluster = rig.cluster;
        time = cluster.time;
        allowed = time.anyOf(List.of(Set.of(), Set.of(Risk.DISRUPTIVE), ALL_RISKS));
        timeout = Duration.ofSeconds(time.oneIn(2) ? time.between(5, 90) : 240);
        limits = new Policy.Limits(
                3,
                time.oneIn(8) ? 1 : 20,
                new Policy.Share(34, true),
                Duration.ZERO,
                3,
                Duration.ofSeconds(time.between(1, 60)),
                Set.of());
        nodeAccess = !time.oneIn(3);
        checker = new ControllerObeysItsPolicy(
                cluster, rig.promises.scorecard, allowed.contains(Risk.DISRUPTIVE), allowed.contains(Risk.LOSSY));
        time.note("controller: allowing %s, node access %s", new TreeSet<>(allowed), nodeAccess);
    }

    /** One pass over the incidents, and a second if a person has approved a plan meanwhile. */
    void reconcile() {
        for (Restraint restraint : Restraint.values()) {
            set(restraint, time.oneIn(12));
        }
        if (time.oneIn(3)) {
            Restraint restraint = time.anyOf(List.of(Restraint.values()));
            cluster.after(
                    time.between(0, time.oneIn(2) ? 3 * ModelTime.SECOND : ModelTime.MINUTE),
                    () -> set(restraint, true));
        }
        if (time.oneIn(20)) {
            time.happened("two machines are unplugged");
            cluster.hosts.subList(0, 2).forEach(host -> host.plugged = false);
            cluster.pass(ModelTime.MINUTE);
        }
        if (new Pass(any -> true).play()) {
            rig.faults.whileThePlanIsRead();
            cluster.pass(time.between(0, time.oneIn(4) ? 2 * ModelTime.MINUTE : 5 * ModelTime.SECOND));
            new Pass(any -> true).play();
        }
    }

    /** The incidents of each of these nodes go on beside the others', in two passes, so that what the first leaves out gets its turn. */
    void reconcileSideBySide(List<NodeMachine> nodes) {
        rig.turns.sideBySide(nodes.stream()
                .<Runnable>map(node -> () -> {
                    Predicate<IncidentKey> its = key -> key.place().equals(node.name);
                    new Pass(its).play();
                    new Pass(its).play();
                })
                .toList());
    }

    private void set(Restraint restraint, boolean on) {
        if (on != checker.is(restraint)) {
            time.note("controller: is %s%s", on ? "" : "no longer ", restraint);
            checker.set(restraint, on);
        }
    }

    private Policy policy() {
        return new Policy(
                new Policy.Rule(!checker.is(Restraint.OBSERVING), allowed),
                Map.of(),
                checker.is(Restraint.PAUSED),
                STUCK_AFTER,
                timeout,
                Selector.EVERYTHING,
                Selector.EVERYTHING,
                new Policy.Recreation(false, Duration.ZERO, Duration.ZERO, 0),
                limits,
                Duration.ZERO);
    }

    private ClusterHealth health() {
        return new ClusterHealth(
                ModelTime.instant(time.now()),
                cluster.api.nodes.size(),
                cluster.api.nodes.stream()
                        .filter(node -> !node.ready && !node.placeholder())
                        .map(node -> new NodeName(node.name))
                        .toList(),
                null,
                checker.is(Restraint.CUT_OFF) ? "its watches are silent" : "");
    }

    /** As the watch of the Nodes has them. */
    private List<Node> nodes() {
        return rig.view.read(Query.all(Kind.NODE), 0).stream()
                .map(Node.class::cast)
                .toList();
    }

    /** Each is a process of its own, so that a crash is a change of leader. */
    private final class Pass implements Sleeper {
        private final Predicate<IncidentKey> handled;
        private final ProductRun run;
        private final Ports ports;
        private Decision.@Nullable Run underWay;
        private boolean stopped;
        private boolean approvedAny;

        Pass(Predicate<IncidentKey> handled) {
            this.handled = handled;
            FenceDevice.Type provider = cluster.fenceDevice.type;
            // Consent to risks is judged by the controller's own checker, which knows of approvals.
            Flags flags = new Flags(
                    SCOPE,
                    ALL_RISKS,
                    List.of(),
                    provider == FenceDevice.Type.NONE ? "" : "policy/default",
                    false,
                    true,
                    nodeAccess,
                    Rights.ALL);
            run = new ProductRun(
                    rig,
                    "controller " + ++passes,
                    flags,
                    ClusterPolicy.read(cluster, flags).orElseThrow());
            Actuator writer = new ModelWriter(run);
            Actuator judged = new Actuator() {
                @Override
                public Result apply(Action action) {
                    if (Decision.mustStopBefore(action, policy(), health())) {
                        stopped = true;
                        return new Result(Effect.TRY_AGAIN, "a storm");
                    }
                    judge(action);
                    return writer.apply(action);
                }

                @Override
                public List<Result> applyAll(List<Action> wave) {
                    wave.forEach(this::judge);
                    return writer.applyAll(wave);
                }

                private void judge(Action action) {
                    checker.sending(
                            run.context(action, run.ledgers.saved), rig.translation.write(run.ledgers.saved, action));
                }
            };
            ports = new Ports(run.sources, judged, run.ledgers, run.ledgers, this);
        }

        /** Says whether a person has approved a plan. */
        boolean play() {
            run.untilKilled(() -> {
                List<Recovery> ended = new ArrayList<>();
                for (Journal journal : openJournals()) {
                    IncidentKey key = IncidentKey.of(journal.plan());
                    if (handled.test(key)
                            && note(key, Decision.ofOpenJournal(policy(), journal, this::readings))
                                    instanceof Decision.Run resumed) {
                        carryOut(key, resumed, Agenda.resume(journal, List.of()), ended);
                    }
                }
                startRecoveries(ended);
                return ended;
            });
            return approvedAny;
        }

        private List<Journal> openJournals() {
            return run.ledgers.list().stream()
                    .filter(journal -> journal.outcome() == Journal.Outcome.OPEN)
                    .toList();
        }

        private void startRecoveries(List<Recovery> ended) {
            Gathered gathered = new Gatherer(run.sources, ProductRun.DIAGNOSER::diagnose, Scene.NAMESPACE)
                    .diagnoseIfPresent(SCOPE)
                    .orElseThrow();
            List<Finding> findings = gathered.diagnosis().findings().stream()
                    .filter(Planner::mayFix)
                    .toList();
            Map<IncidentKey, List<Finding>> found =
                    new LinkedHashMap<>(IncidentKey.split(findings, IncidentKey.subjects(findings)));
            Set<NodeName> off = new TreeSet<>(run.hasProvider() ? rig.fenceAdapter.foundOff() : Set.of());
            off.forEach(node -> found.putIfAbsent(IncidentKey.nodeDown(node), List.of()));
            nodes().stream().filter(Planner::isMarked).forEach(node -> found.put(IncidentKey.marksOn(node), List.of()));
            openJournals().forEach(journal -> found.remove(IncidentKey.of(journal.plan())));
            found.keySet().removeIf(handled.negate());
            found.forEach((key, share) -> {
                Policy policy = policy();
                Set<NodeName> isOff =
                        key.isNodeDown() && off.containsAll(key.nodes()) ? Set.copyOf(key.nodes()) : Set.of();
                ControllerPlanning planning =
                        new ControllerPlanning(policy, run.fencing, ports, key, gathered.snapshot(), share, isOff);
                Decision decision = note(
                        key,
                        Decision.of(
                                policy,
                                planning.options(),
                                this::readings,
                                record(key).read(),
                                run.sources.now()));
                if (decision instanceof Decision.Run chosen) {
                    carryOut(key, chosen, planning.toRun(chosen.plan()), ended);
                } else if (decision instanceof Decision.AwaitApproval asked && !time.oneIn(4)) {
                    time.note("a person approves %s", asked.digest());
                    record(key).approval = asked.digest();
                    checker.approved(
                            rig.translation.plan(planning.toRun(asked.plan()).journal()));
                    approvedAny = true;
                }
            });
        }

        private void carryOut(IncidentKey key, Decision.Run decision, Recovery recovery, List<Recovery> ended) {
            Plan plan = recovery.plan().orElseThrow();
            StoredRecord record = record(key);
            Agenda agenda = new Agenda(List.of(recovery), List.of());
            if (!recovery.resumed()) {
                List<UnderWay> halfDone = openJournals().stream()
                        .map(journal -> new UnderWay(journal, UnderWay.Activity.LEFT))
                        .toList();
                List<Brake> exceeded = Attempt.limits(policy(), plan, halfDone, history, run.sources.now());
                if (!exceeded.isEmpty()) {
                    note(key, new Decision.Hold(exceeded));
                    return;
                }
                history.add(Attempt.of(plan, run.sources.now()));
                record.attempts++;
                record.notBefore = null;
                run.show(agenda);
                checker.planned(rig.translation.plan(recovery.journal()));
            }
            underWay = decision;
            Recovery result = new Executor(ports, run, policy().timeoutFor(plan), Runnable::run)
                    .finish(agenda)
                    .recoveries()
                    .get(0);
            underWay = null;
            stopped = false;
            ended.add(result);
            if (result.status() == Recovery.Status.VERIFIED && plan.fence() != null && health().storm(policy())) {
                decided.add("failed over in a storm");
            }
            if (result.journal().outcome() != Journal.Outcome.OPEN) {
                Decision end = note(
                        key, Decision.ofClosedJournal(policy(), result.journal(), record.read(), run.sources.now()));
                if (end instanceof Decision.Retry retry) {
                    record.notBefore = retry.notBefore();
                } else {
                    records.remove(key);
                }
            }
        }

        private StoredRecord record(IncidentKey key) {
            return records.computeIfAbsent(key, absent -> new StoredRecord());
        }

        private BrakeReadings readings(Plan plan) {
            ClusterHealth health = health();
            return new BrakeReadings(
                    health,
                    ControllerPlanning.readForBrakes(run.sources, plan, health.holdsFencing(policy())),
                    List.of(),
                    List.of(),
                    List.of());
        }

        private Decision note(IncidentKey key, Decision decision) {
            String shown =
                    decision.status().phase().id() + " " + decision.status().reason();
            decided.add(shown);
            time.note(
                    "%s: %s at %s: %s: %s",
                    run, key.cause().id(), key.place(), shown, decision.status().message());
            return decision;
        }

        @Override
        public void pause(Duration duration) {
            run.pause(duration);
        }

        @Override
        public boolean stopping() {
            Decision.Run decision = underWay;
            if (decision != null && !stopped) {
                List<Node> its = nodes().stream()
                        .filter(node -> decision.plan().nodes().contains(node.name()))
                        .toList();
                stopped = Decision.mustStop(policy(), decision, health(), its);
                if (stopped) {
                    decided.add("stopped under way");
                }
            }
            return stopped || run.stopping();
        }
    }
}
