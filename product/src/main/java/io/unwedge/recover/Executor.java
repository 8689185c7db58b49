package io.unwedge.recover;

import io.unwedge.diagnose.Evidence;
import io.unwedge.plan.GuardResult;
import io.unwedge.plan.Journal;
import io.unwedge.plan.Plan;
import io.unwedge.plan.PodState;
import io.unwedge.plan.Procedure;
import io.unwedge.plan.procedure.Planner;
import io.unwedge.snapshot.NodeName;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Carries out an approved agenda. Each recovery is admitted to its nodes, runs, winds down and closes its journal. */
public final class Executor {
    /** Of those that disturb something alive, so that one command does not restart every kubelet together. */
    private static final int AT_ONCE = 8;

    private static final int RECORDS_KEPT = 20;
    private static final Duration WIND_DOWN = Duration.ofSeconds(45);
    private static final Duration LOCK_POLL = Duration.ofSeconds(1);

    private final Ports ports;
    private final RecoveryListener progress;
    private final Duration timeout;
    private final java.util.concurrent.@Nullable Executor workers;

    /** Runs recoveries side by side, on threads of its own. */
    public Executor(Ports ports, RecoveryListener progress, Duration timeout) {
        this(ports, progress, timeout, null);
    }

    /** @param workers runs the recoveries; null for threads of its own */
    public Executor(
            Ports ports, RecoveryListener progress, Duration timeout, java.util.concurrent.@Nullable Executor workers) {
        this.workers = workers;
        this.ports = ports;
        this.progress = progress;
        this.timeout = timeout;
    }

    public Agenda finish(Agenda agenda) {
        return run(agenda, false);
    }

    /** Winds the recoveries down without taking another step towards their goal. */
    public Agenda abandon(Agenda agenda) {
        return run(agenda, true);
    }

    /** One recovery, on the caller's thread, and without {@link #prune}. */
    public Recovery finish(Recovery recovery) {
        return run(recovery, false, journal -> {});
    }

    public Recovery abandon(Recovery recovery) {
        return run(recovery, true, journal -> {});
    }

    /** A later recovery of the same node, and the signal that it may start as far as one earlier recovery is concerned. */
    private record Turn(Plan plan, CompletableFuture<Boolean> come) {}

    /**
     * Side by side, since one workload's replacement can wait for another node's recovery. On one node, earlier runs' work goes first, and
     * the next starts when that has ended or only waits in a way that lets it. Each has the whole timeout.
     */
    private Agenda run(Agenda agenda, boolean abandon) {
        List<Recovery> recoveries = new ArrayList<>(agenda.recoveries());
        List<Integer> order = IntStream.range(0, recoveries.size())
                .filter(index -> recoveries.get(index).status() == Recovery.Status.PLANNED)
                .boxed()
                .sorted(Comparator.comparing(index -> !recoveries.get(index).resumed()))
                .toList();
        Map<NodeName, List<List<Turn>>> queuesOn = new HashMap<>();
        Map<Integer, Supplier<CompletableFuture<Recovery>>> starts = new LinkedHashMap<>();
        ExecutorService unlimited = Executors.newCachedThreadPool();
        ExecutorService limited = Executors.newFixedThreadPool(AT_ONCE);
        for (int index : order) {
            Recovery recovery = recoveries.get(index);
            List<CompletableFuture<Boolean>> turns = new ArrayList<>();
            List<Turn> behind = new ArrayList<>();
            for (NodeName node : Set.copyOf(recovery.nodes())) {
                List<List<Turn>> queues = queuesOn.computeIfAbsent(node, first -> new ArrayList<>());
                for (List<Turn> queue : queues) {
                    Turn turn = new Turn(recovery.plan().orElseThrow(), new CompletableFuture<>());
                    queue.add(turn);
                    turns.add(turn.come());
                }
                queues.add(behind);
            }
            ExecutorService pool = recovery.plan().orElseThrow().provedOff() ? unlimited : limited;
            starts.put(
                    index,
                    () -> CompletableFuture.allOf(turns.toArray(CompletableFuture<?>[]::new))
                            .thenApplyAsync(
                                    come -> runBefore(behind, recovery, abandon), workers == null ? pool : workers));
        }
        try {
            Map<Integer, CompletableFuture<Recovery>> running = new LinkedHashMap<>();
            starts.forEach((index, start) -> running.put(index, start.get()));
            running.forEach((index, result) -> recoveries.set(index, result.join()));
        } finally {
            unlimited.shutdown();
            limited.shutdown();
        }
        prune();
        return new Agenda(List.copyOf(recoveries), agenda.remarks());
    }

    private Recovery runBefore(List<Turn> behind, Recovery recovery, boolean abandon) {
        try {
            return run(
                    recovery,
                    abandon,
                    journal -> behind.stream()
                            .filter(turn -> Planner.mayRunBeside(journal, turn.plan()))
                            .forEach(turn -> turn.come().complete(true)));
        } finally {
            behind.forEach(turn -> turn.come().complete(true));
        }
    }

    /** @param waits hears how far the journal is, when this run holds no lock and waits */
    private Recovery run(Recovery recovery, boolean abandon, Consumer<Journal> waits) {
        Instant deadline = ports.now().plus(timeout);
        Journal journal = Objects.requireNonNull(recovery.journal());
        Custody custody = new Custody(ports);
        Stepper stepper = null;
        try {
            Procedure procedure = Planner.procedure(journal.plan().procedure())
                    .orElseThrow(() -> StateUnavailable.lasting("recovery " + journal.id()
                            + " was begun by a later release of Unwedge; finish it with that one"));
            Journal current = admit(custody, journal, recovery.resumed(), deadline, waits);
            if (current.outcome() != Journal.Outcome.OPEN) {
                return endedElsewhere(recovery, current);
            }
            stepper = new Stepper(ports, progress, custody, current, recovery.resumed(), waits);
            return carryOut(recovery, procedure, stepper, deadline, abandon);
        } catch (StateUnavailable unavailable) {
            Journal last = stepper == null ? journal : stepper.journal();
            boolean acted = last.entries().stream().anyMatch(entry -> entry.state() != Journal.State.NOT_APPLIED)
                    && stepper != null;
            return recovery.ended(
                    last, acted ? Recovery.Status.INTERRUPTED : Recovery.Status.REFUSED, unavailable.reason());
        } finally {
            custody.release();
        }
    }

    /** The journal as it stands once the locks are held. While another run drives it, this one watches. */
    private Journal admit(Custody custody, Journal planned, boolean resumed, Instant deadline, Consumer<Journal> waits)
            throws StateUnavailable {
        boolean told = false;
        while (true) {
            String obstacle;
            try {
                Optional<String> found = custody.lock(planned, resumed);
                Journal current = resumed ? reload(planned) : planned;
                if (found.isEmpty() || current.outcome() != Journal.Outcome.OPEN) {
                    return current;
                }
                waits.accept(current);
                if (resumed) {
                    progress.watching(current.plan());
                }
                obstacle = found.get();
            } catch (StateUnavailable unavailable) {
                if (unavailable.lasting()) {
                    throw unavailable;
                }
                custody.unlock();
                obstacle = unavailable.reason();
            }
            if (ports.pace().stopping() || ports.now().isAfter(deadline)) {
                throw StateUnavailable.lasting(obstacle);
            }
            if (!told) {
                progress.waiting(planned.plan(), "because " + obstacle);
                told = true;
            }
            ports.pace().pause(LOCK_POLL);
        }
    }

    private Journal reload(Journal planned) throws StateUnavailable {
        return ports.journals().listFor(planned.plan().nodes()).stream()
                .filter(journal -> journal.id().equals(planned.id()))
                .findFirst()
                .map(journal -> journal.withPlan(planned.plan()))
                .orElseThrow(() ->
                        StateUnavailable.lasting("the journal of recovery " + planned.id() + " has been deleted"));
    }

    private static Recovery endedElsewhere(Recovery recovery, Journal journal) {
        return switch (journal.outcome()) {
            case VERIFIED ->
                recovery.ended(
                        journal,
                        Recovery.Status.VERIFIED,
                        List.of(),
                        List.of(new Evidence("recovery " + journal.id(), journal.summary())));
            case UNVERIFIED, OPEN ->
                recovery.ended(
                        journal,
                        journal.unplaced() ? Recovery.Status.UNPLACED : Recovery.Status.UNVERIFIED,
                        journal.summary());
            case REFUSED, UNDONE ->
                recovery.ended(
                        journal,
                        Recovery.Status.REFUSED,
                        "another Unwedge run has ended this recovery: " + journal.summary());
        };
    }

    private Recovery carryOut(
            Recovery recovery, Procedure procedure, Stepper stepper, Instant deadline, boolean abandon)
            throws StateUnavailable {
        Stepper.End end = abandon || !recovery.resumed()
                ? new Stepper.Through(List.of())
                : stepper.drive(procedure::recheck, deadline);
        if (!abandon && end instanceof Stepper.Through) {
            end = stepper.drive(procedure::next, deadline);
        }
        Stepper.End woundDown = end instanceof Stepper.Stopped
                ? end
                : stepper.drive(procedure::windDown, ports.now().plus(WIND_DOWN));
        if (!(woundDown instanceof Stepper.Through)) {
            return recovery.ended(
                    stepper.journal(),
                    Recovery.Status.INTERRUPTED,
                    Stream.of(end, woundDown)
                            .flatMap(each -> why(each).stream())
                            .toList(),
                    List.of());
        }
        if (end instanceof Stepper.Unplaced unplaced) {
            return closeUnplaced(recovery, stepper, unplaced.last());
        }
        List<Evidence> evidence = end instanceof Stepper.Through through ? through.evidence() : List.of();
        Optional<GuardResult.Refuse> why = why(end);
        Journal.Outcome outcome = abandon
                ? Journal.Outcome.UNDONE
                : end instanceof Stepper.Through
                        ? Journal.Outcome.VERIFIED
                        : end instanceof Stepper.Refused ? Journal.Outcome.REFUSED : Journal.Outcome.UNVERIFIED;
        stepper.close(stepper.journal()
                .close(
                        outcome,
                        abandon
                                ? "undone by request"
                                : why.map(GuardResult.Refuse::reason).orElseGet(() -> Evidence.join(evidence)),
                        ports.now()));
        return recovery.ended(
                stepper.journal(),
                Recovery.Status.valueOf(outcome.name()),
                why.stream().toList(),
                evidence);
    }

    private Recovery closeUnplaced(Recovery recovery, Stepper stepper, GuardResult.Wait last) throws StateUnavailable {
        stepper.close(stepper.journal().closeUnplaced(last.reason(), last.pods(), ports.now()));
        return recovery.ended(
                stepper.journal(),
                Recovery.Status.UNPLACED,
                last.pods().stream()
                        .filter(pod -> !pod.done())
                        .map(pod -> GuardResult.refuse(pod.text()))
                        .toList(),
                last.pods().stream()
                        .filter(PodState::done)
                        .map(pod -> new Evidence(pod.pod().toString(), pod.text()))
                        .toList());
    }

    private static Optional<GuardResult.Refuse> why(Stepper.End end) {
        if (end instanceof Stepper.Unplaced unplaced) {
            return Optional.of(GuardResult.refuse(unplaced.last().reason()));
        }
        if (end instanceof Stepper.TimedOut timedOut) {
            return Optional.of(GuardResult.refuse("timed out while waiting " + timedOut.waitingFor()));
        }
        if (end instanceof Stepper.GaveUp gaveUp) {
            return Optional.of(GuardResult.refuse("gave up waiting " + gaveUp.waitingFor()));
        }
        return end instanceof Stepper.Refused refused ? Optional.of(refused.refusal()) : Optional.empty();
    }

    /** Dead runs' locks and all but the newest closed records. Whatever is missed here, the next run removes. */
    public void prune() {
        try {
            ports.locks().sweep();
            List<Journal> closed = ports.journals().list().stream()
                    .filter(journal -> journal.outcome() != Journal.Outcome.OPEN)
                    .toList();
            ports.journals().remove(closed.subList(0, Math.max(0, closed.size() - RECORDS_KEPT)));
        } catch (StateUnavailable unavailable) {
            return;
        }
    }
}
