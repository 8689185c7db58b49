package io.unwedge.recover;

import io.unwedge.diagnose.Evidence;
import io.unwedge.plan.Action;
import io.unwedge.plan.GuardResult;
import io.unwedge.plan.Journal;
import io.unwedge.plan.Next;
import io.unwedge.snapshot.Snapshot;
import io.unwedge.snapshot.UserError;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Drives one journal until its question is answered. For every batch of writes, in this order:
 *
 * <ol>
 *   <li>a check on freshly read state finds them due, with their guards holding;
 *   <li>the lock is taken, and all the intents are stored;
 *   <li>a second such check finds which of them are still due, and gives their preconditions;
 *   <li>the lock is confirmed, and while that check is still fresh they are sent: once, unless only a {@link HeartbeatConflictRetry} was in the way.
 * </ol>
 *
 * So the process may die anywhere: the journal has every write that may have happened, and the next run reads the cluster before it acts.
 * A batch ends at a write that fails its precondition, since the change may be a sign of life that takes the others' proof away. So its
 * first write goes alone. After that, those that {@link Action#goesWith go with} each other are sent in waves.
 */
final class Stepper {
    private static final Duration POLL = Duration.ofMillis(300);
    private static final Duration SLOWEST_POLL = Duration.ofSeconds(5);
    private static final Duration SLOWEST_POLL_BEFORE_A_WRITE = Duration.ofSeconds(1);

    /** Giving the lock up and taking it again costs more than a wait as short as this. */
    private static final Duration LOCK_LINGERS = Duration.ofSeconds(1);

    /** No machine starts and mounts a volume this soon after a batch has begun. What is left by then gets a new proof. */
    private static final Duration BATCH_LIFE = Duration.ofSeconds(3);

    /** Each write of a wave needs a connection, and a TLS handshake costs more than several deletes. */
    private static final int WIDEST_WAVE = 4;

    /** The last write may have made room for a pod that was turned down long ago. The scheduler backs off for 10 s at most. */
    private static final Duration SCHEDULERS_TURN = Duration.ofSeconds(15);

    private static final Duration DOUBT_PATIENCE = Duration.ofSeconds(30);

    /** Beyond what a check takes. A process that was suspended for longer may still hold its lock, but a machine can have started since. */
    private static final Duration PROOF_LIFE = Duration.ofSeconds(10);

    /** Beyond this, something is undoing the write or failing it each time. */
    private static final int MOST_TRIES = 8;

    /** How a drive ended. */
    sealed interface End {}

    record Through(List<Evidence> evidence) implements End {}

    record Refused(GuardResult.Refuse refusal) implements End {}

    record TimedOut(String waitingFor) implements End {}

    record GaveUp(String waitingFor) implements End {}

    record Unplaced(GuardResult.Wait last) implements End {}

    record Stopped() implements End {}

    /** A write whose intent is the journal's entry at this position. */
    private record Intent(int position, Action action) {}

    private final Ports ports;
    private final RecoveryListener progress;
    private final Custody custody;
    private final Consumer<Journal> waits;
    private final Instant started;

    /** The targets of writes that have failed. They go last, so that they do not end every batch before it has begun. */
    private final List<String> balked = new ArrayList<>();

    private final Set<List<String>> denied = new HashSet<>();

    private Journal journal;

    /** As it was last saved or loaded; null until other runs may see it. */
    private @Nullable Journal stored;

    /** @param waits hears that the run has given up its locks to wait */
    Stepper(
            Ports ports,
            RecoveryListener progress,
            Custody custody,
            Journal journal,
            boolean stored,
            Consumer<Journal> waits) {
        this.ports = ports;
        this.progress = progress;
        this.custody = custody;
        this.journal = journal;
        this.stored = stored ? journal : null;
        this.waits = waits;
        started = ports.now();
    }

    Journal journal() {
        return journal;
    }

    /** @throws StateUnavailable when the lock or the journal is lost for good */
    End drive(BiFunction<Snapshot, Journal, Next> question, Instant deadline) throws StateUnavailable {
        Instant doubtedSince = null;
        Instant waitingSince = null;
        String said = "";
        while (!ports.pace().stopping()) {
            Instant began = ports.now();
            Next next = check(question, journal);
            GuardResult verdict = next instanceof Next.Act act
                    ? (began.isAfter(deadline)
                            ? new GuardResult.Wait("to " + act.action().describe())
                            : step(question, act, Duration.between(began, ports.now())))
                    : (GuardResult) next;
            if (next instanceof Next.Act && verdict instanceof GuardResult.Proven) {
                doubtedSince = null;
                waitingSince = null;
                continue;
            }
            if (verdict instanceof GuardResult.Proven proven) {
                return new Through(proven.evidence());
            }
            boolean doubted = !(verdict instanceof GuardResult.Wait wait) || wait.futile();
            doubtedSince = doubted ? Objects.requireNonNullElse(doubtedSince, began) : null;
            Optional<End> end = end(verdict, doubtedSince, deadline);
            if (end.isPresent()) {
                return end.get();
            }
            GuardResult.Wait wait = verdict instanceof GuardResult.Refuse refusal
                    ? new GuardResult.Wait("because " + refusal.reason())
                    : (GuardResult.Wait) verdict;
            Instant now = ports.now();
            progress.progressed(
                    journal.plan(),
                    new Progress(
                            Duration.between(started, now), Duration.between(now, deadline), deadline, wait.pods()));
            if (!wait.reason().equals(said)) {
                progress.waiting(journal.plan(), wait.reason());
                said = wait.reason();
            }
            waitingSince = Objects.requireNonNullElse(waitingSince, now);
            Duration waited = Duration.between(waitingSince, now);
            Duration pause = pause(wait, Duration.between(began, now), waited);
            if (waited.plus(pause).compareTo(LOCK_LINGERS) > 0) {
                standAside();
            }
            ports.pace().pause(pause);
        }
        return new Stopped();
    }

    private Optional<End> end(GuardResult verdict, @Nullable Instant doubtedSince, Instant deadline) {
        boolean lasted = doubtedSince != null && ports.now().isAfter(doubtedSince.plus(DOUBT_PATIENCE));
        boolean late = ports.now().isAfter(deadline);
        if (verdict instanceof GuardResult.Refuse refusal) {
            return !refusal.mayClear() || lasted || late ? Optional.of(new Refused(refusal)) : Optional.empty();
        }
        GuardResult.Wait wait = (GuardResult.Wait) verdict;
        if (wait.outlook() == GuardResult.Wait.Outlook.UNPLACED) {
            boolean retried = !ports.now().isBefore(journal.lastActed().plus(SCHEDULERS_TURN));
            return retried || late ? Optional.of(new Unplaced(wait)) : Optional.empty();
        }
        if (lasted) {
            return Optional.of(new GaveUp(wait.reason()));
        }
        return late ? Optional.of(new TimedOut(wait.reason())) : Optional.empty();
    }

    /** At most half of the time goes to asking, however large the cluster. A plan of many volumes asks less often the longer it waits. */
    private Duration pause(GuardResult.Wait wait, Duration check, Duration waited) {
        Duration thrifty = Collections.min(List.of(
                waited.dividedBy(2),
                POLL.multipliedBy(journal.plan().volumes().size()),
                wait.pods().isEmpty() ? SLOWEST_POLL_BEFORE_A_WRITE : SLOWEST_POLL));
        return Collections.max(List.of(POLL, thrifty, Collections.min(List.of(check, SLOWEST_POLL))));
    }

    /** Other runs go by the stored journal, so it is brought up to date first. If that fails the locks are kept until the next wait. */
    private void standAside() throws StateUnavailable {
        if (!custody.locked()) {
            return;
        }
        try {
            if (stored != null) {
                if (!stored.equals(journal)) {
                    ports.journals().save(journal);
                    stored = journal;
                }
                custody.attend(journal.id());
            }
        } catch (StateUnavailable unavailable) {
            if (unavailable.lasting()) {
                throw unavailable;
            }
            return;
        }
        custody.unlock();
        waits.accept(journal);
    }

    /** The API server may be away for a while, as when its own node's kubelet is restarted. */
    private Next check(BiFunction<Snapshot, Journal, Next> question, Journal asOf) {
        try {
            return NeedResolver.afresh(ports.sources(), snapshot -> question.apply(snapshot, asOf));
        } catch (UserError unreachable) {
            return new GuardResult.Wait("for the API server (" + unreachable.getMessage() + ")");
        }
    }

    /** Proven if any of the writes was applied. */
    private GuardResult step(BiFunction<Snapshot, Journal, Next> question, Next.Act announced, Duration firstCheck)
            throws StateUnavailable {
        Optional<GuardResult> exhausted = announced.batch().stream()
                .flatMap(act -> triedTooOften(act.action()).stream())
                .findFirst();
        if (exhausted.isPresent()) {
            return exhausted.get();
        }
        List<Intent> unsent = new ArrayList<>();
        try {
            Optional<String> obstacle = custody.lock(journal, stored != null);
            if (obstacle.isPresent()) {
                return new GuardResult.Wait("because " + obstacle.get());
            }
            Journal before = journal;
            journal = before.intend(announced, ports.now());
            int first = journal.entries().size() - announced.batch().size();
            announced.batch().forEach(act -> unsent.add(new Intent(first + unsent.size(), act.action())));
            stored = journal;
            ports.journals().save(journal);
            ports.pace().pause(announced.settle());
            Instant expiry = ports.now().plus(firstCheck.multipliedBy(3)).plus(PROOF_LIFE);
            Next again = check(question, before);
            List<Intent> confirmed = again instanceof Next.Act act ? stillDue(unsent, act) : List.of();
            if (ports.pace().stopping() || confirmed.isEmpty()) {
                return again instanceof GuardResult.Refuse refusal
                        ? refusal
                        : new GuardResult.Wait(
                                "because the cluster changed just before the next step, so that step is being checked again");
            }
            custody.confirm();
            return sendAll(confirmed, unsent, expiry);
        } catch (StateUnavailable unavailable) {
            if (unavailable.lasting()) {
                throw unavailable;
            }
            return new GuardResult.Wait("for the API server (" + unavailable.reason() + ")");
        } finally {
            unsent.forEach(intent -> settle(intent, Journal.State.NOT_APPLIED, ""));
        }
    }

    private Optional<GuardResult> triedTooOften(Action action) {
        String target = action.target();
        List<Journal.Entry> tries = journal.tried(action.verb()).stream()
                .filter(entry -> entry.target().equals(target))
                // A node's volumes are released as their pods go, and a release of others is no try at these.
                .filter(entry ->
                        !(action instanceof Action.Release) || entry.text().equals(action.describe()))
                .toList();
        return tries.size() < MOST_TRIES
                ? Optional.empty()
                : Optional.of(GuardResult.refuse(
                        "tried " + tries.size() + " times to " + action.describe() + ", and it has not taken effect"
                                + because(tries.get(tries.size() - 1).result())));
    }

    /** The writes that the second check finds due in the very words of a stored intent, with that check's preconditions. */
    private List<Intent> stillDue(List<Intent> intents, Next.Act again) {
        Map<List<String>, Action> due = new HashMap<>();
        again.batch().forEach(act -> due.put(words(act.action()), act.action()));
        return intents.stream()
                .flatMap(intent -> Stream.ofNullable(due.get(words(intent.action())))
                        .map(fresh -> new Intent(intent.position(), fresh)))
                .sorted(Comparator.comparing(
                        intent -> balked.lastIndexOf(intent.action().target())))
                .toList();
    }

    private static List<String> words(Action action) {
        Action.Description description = action.description();
        return List.of(description.verb(), description.target(), description.text());
    }

    /** A denial says nothing of the other writes, so it ends the recovery only once nothing else is left to send. */
    private GuardResult sendAll(List<Intent> confirmed, List<Intent> unsent, Instant expiry) {
        Instant began = ports.now();
        if (began.isAfter(expiry)) {
            return new GuardResult.Wait(
                    "because the safety checks took too long to still be current, so they are being repeated");
        }
        Instant last = Collections.min(List.of(expiry, began.plus(BATCH_LIFE)));
        boolean applied = false;
        GuardResult verdict = GuardResult.PASS;
        Iterator<List<Intent>> waves = waves(confirmed).iterator();
        while (waves.hasNext()) {
            List<Intent> wave = waves.next();
            wave.forEach(intent -> unsent.removeIf(each -> each.position() == intent.position()));
            List<Actuator.Result> results =
                    send(wave.stream().map(Intent::action).toList());
            GuardResult stop = null;
            for (int index = 0; index < wave.size(); index++) {
                Intent intent = wave.get(index);
                verdict = record(intent, results.get(index), expiry);
                if (verdict instanceof GuardResult.Proven) {
                    applied = true;
                } else {
                    balked.remove(intent.action().target());
                    balked.add(intent.action().target());
                }
                stop = verdict instanceof GuardResult.Wait ? verdict : stop;
            }
            if (stop != null) {
                return applied ? GuardResult.PASS : stop;
            }
            if (waves.hasNext() && (ports.pace().stopping() || ports.now().isAfter(last))) {
                return applied ? GuardResult.PASS : new GuardResult.Wait("to send the rest of the batch");
            }
        }
        return applied ? GuardResult.PASS : verdict;
    }

    private static List<List<Intent>> waves(List<Intent> batch) {
        List<List<Intent>> waves = new ArrayList<>();
        List<Intent> wave = new ArrayList<>();
        for (Intent intent : batch) {
            if (waves.size() < 2
                    || wave.size() == WIDEST_WAVE
                    || !wave.get(0).action().goesWith(intent.action())) {
                wave = new ArrayList<>();
                waves.add(wave);
            }
            wave.add(intent);
        }
        return waves;
    }

    private List<Actuator.Result> send(List<Action> wave) {
        if (wave.size() > 1) {
            return ports.actuator().applyAll(wave);
        }
        return List.of(
                wave.get(0) instanceof Action.Note
                        ? new Actuator.Result(Actuator.Effect.APPLIED, "")
                        : ports.actuator().apply(wave.get(0)));
    }

    private GuardResult record(Intent intent, Actuator.Result result, Instant expiry) {
        Action action = intent.action();
        if (result.effect() == Actuator.Effect.TRY_AGAIN && journal.plan().fence() == null) {
            result = HeartbeatConflictRetry.past(action, ports.sources())
                    .filter(renewed -> !ports.now().isAfter(expiry))
                    .map(ports.actuator()::apply)
                    .orElse(result);
        }
        return switch (result.effect()) {
            case APPLIED -> {
                settle(intent, Journal.State.APPLIED, result.text());
                progress.acted(journal.plan(), journal.entries().get(intent.position()));
                yield GuardResult.PASS;
            }
            case TRY_AGAIN -> {
                settle(intent, Journal.State.NOT_APPLIED, "");
                yield new GuardResult.Wait("to " + action.describe() + because(result.text()));
            }
            case DENIED -> {
                String denial = "cannot " + action.describe() + because(result.text());
                settle(intent, Journal.State.NOT_APPLIED, denial);
                // A fail-over goes on without that pod. Whoever asks for the write again cannot.
                yield action.removesFromFencedNode() && denied.add(words(action))
                        ? GuardResult.PASS
                        : GuardResult.refuse(denial);
            }
            case UNKNOWN -> {
                settle(intent, Journal.State.INTENDED, result.text());
                yield new GuardResult.Wait(
                        "to learn the result of the attempt to " + action.describe() + because(result.text()));
            }
        };
    }

    private void settle(Intent intent, Journal.State state, String result) {
        journal = journal.settle(intent.position(), state, result, ports.now());
    }

    private static String because(String text) {
        return text.isEmpty() ? "" : ": " + text;
    }

    /** A recovery that never came to a write leaves no record. */
    void close(Journal closed) throws StateUnavailable {
        if (stored != null) {
            ports.journals().save(closed);
        }
        journal = closed;
    }
}
