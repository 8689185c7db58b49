package io.unwedge.recover;

import io.unwedge.fixture.World;
import io.unwedge.gather.Sources;
import io.unwedge.plan.Action;
import io.unwedge.plan.Journal;
import io.unwedge.plan.Plan;
import io.unwedge.snapshot.ApiObject;
import io.unwedge.snapshot.Gap;
import io.unwedge.snapshot.Need;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.Snapshot;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** All the ports, over a world that a test describes. Each call that matters is logged, and time passes only in pauses. */
final class Surroundings implements Sources, Actuator, Journals, Locks, Sleeper, RecoveryListener {
    static final NodeName NODE = new NodeName("node1");

    final Ports ports = new Ports(this, this, this, this, this);
    final List<String> calls = new ArrayList<>();
    final List<String> said = new ArrayList<>();
    final List<Collection<Need>> rounds = new ArrayList<>();
    final List<Duration> pauses = new ArrayList<>();
    final Map<String, Journal> stored = new LinkedHashMap<>();
    final Set<NodeName> held = new HashSet<>();

    /** By the call's first word. Each is thrown once. */
    final Map<String, StateUnavailable> failures = new HashMap<>();

    /** The run that attends each recovery. */
    final Map<String, String> attended = new HashMap<>();

    World world = new World();
    Instant time = World.NOW;
    Instant busyUntil = Instant.MIN;
    boolean stop;
    Function<Action, Result> answer = action -> new Result(Effect.APPLIED, "");
    Runnable onPause = () -> {};
    Runnable onConfirm = () -> {};

    private void call(String name, Object argument) throws StateUnavailable {
        calls.add(name + " " + argument);
        fail(name);
    }

    private void fail(String name) throws StateUnavailable {
        StateUnavailable failure = failures.remove(name);
        if (failure != null) {
            throw failure;
        }
    }

    Duration elapsed() {
        return Duration.between(World.NOW, time);
    }

    @Override
    public void meet(Collection<Need> needs, Snapshot.Builder into) {
        rounds.add(needs);
        Snapshot truth = world.snapshot();
        for (Need need : needs) {
            if (need instanceof Need.Objects objects && truth.covers(objects.query())) {
                truth.all(objects.query().kind(), ApiObject.class).stream()
                        .filter(object -> objects.query().name() == null
                                || objects.query().name().equals(object.ref().name()))
                        .forEach(into::add);
                into.coverAt(objects.query(), World.NOW);
            } else {
                truth.samples().forEach(into::add);
                into.add(
                        Gap.of(need, need instanceof Need.Objects ? Gap.Why.FORBIDDEN : Gap.Why.NOT_OFFERED, "denied"));
            }
        }
    }

    @Override
    public Instant now() {
        return time;
    }

    @Override
    public Result apply(Action action) {
        calls.add("send " + action.verb());
        return answer.apply(action);
    }

    @Override
    public List<Result> applyAll(List<Action> wave) {
        calls.add("wave of " + wave.size());
        return wave.stream().map(answer).toList();
    }

    @Override
    public List<Journal> list() throws StateUnavailable {
        fail("list");
        return List.copyOf(stored.values());
    }

    @Override
    public void save(Journal journal) throws StateUnavailable {
        call(
                "save",
                journal.outcome().id() + " "
                        + journal.entries().stream()
                                .map(entry -> entry.state().id())
                                .toList());
        stored.put(journal.id(), journal);
    }

    @Override
    public void remove(List<Journal> closed) {
        closed.forEach(journal -> stored.remove(journal.id()));
    }

    @Override
    public Attempt tryLock(NodeName node) throws StateUnavailable {
        fail("lock");
        if (time.isBefore(busyUntil)) {
            return new Busy("rival");
        }
        calls.add("lock " + node);
        held.add(node);
        return new Held() {
            @Override
            public void confirm() throws StateUnavailable {
                call("confirm", node);
                onConfirm.run();
            }

            @Override
            public void release() {
                calls.add("unlock " + node);
                held.remove(node);
            }
        };
    }

    @Override
    public Attempt attend(String recovery) throws StateUnavailable {
        call("attend", recovery);
        String other = attended.putIfAbsent(recovery, "this one");
        return other != null
                ? new Busy(other)
                : new Held() {
                    @Override
                    public void confirm() throws StateUnavailable {
                        fail("attendance");
                    }

                    @Override
                    public void release() {
                        attended.remove(recovery);
                    }
                };
    }

    @Override
    public Optional<String> attendant(String recovery) {
        return Optional.ofNullable(attended.get(recovery));
    }

    @Override
    public void sweep() throws StateUnavailable {
        call("sweep", "locks");
    }

    @Override
    public void pause(Duration duration) {
        pauses.add(duration);
        time = time.plus(duration);
        if (elapsed().toHours() > 0) {
            throw new AssertionError("it never ends");
        }
        onPause.run();
    }

    @Override
    public boolean stopping() {
        return stop;
    }

    @Override
    public void acted(Plan plan, Journal.Entry entry) {
        said.add("did " + entry.verb());
    }

    @Override
    public void watching(Plan plan) {
        calls.add("watch " + plan.node());
    }

    @Override
    public void waiting(Plan plan, String reason) {
        said.add(reason);
    }
}
