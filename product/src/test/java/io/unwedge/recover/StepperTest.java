package io.unwedge.recover;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.unwedge.cause.Cause;
import io.unwedge.diagnose.Evidence;
import io.unwedge.fixture.PodSketch;
import io.unwedge.fixture.World;
import io.unwedge.gather.Sources;
import io.unwedge.plan.Action;
import io.unwedge.plan.Fence;
import io.unwedge.plan.GuardResult;
import io.unwedge.plan.Journal;
import io.unwedge.plan.Next;
import io.unwedge.plan.Plan;
import io.unwedge.plan.PlannedVolume;
import io.unwedge.plan.PodState;
import io.unwedge.plan.guard.SnapshotCovers;
import io.unwedge.snapshot.Kind;
import io.unwedge.snapshot.Need;
import io.unwedge.snapshot.Node;
import io.unwedge.snapshot.ObjectRef;
import io.unwedge.snapshot.Placement;
import io.unwedge.snapshot.Query;
import io.unwedge.snapshot.Selector;
import io.unwedge.snapshot.Snapshot;
import io.unwedge.snapshot.UniqueVolumeName;
import io.unwedge.snapshot.UserError;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.MethodSource;
import org.junit.jupiter.params.provider.ValueSource;

class StepperTest {
    private static final Duration TIMEOUT = Duration.ofMinutes(1);
    private static final Node NODE =
            new World().snapshot().node(Surroundings.NODE).orElseThrow();
    private static final Next.Act WRITE = act(new Action.Uncordon(NODE, true));
    private static final GuardResult DONE = GuardResult.proven("test", "done");

    private final Surroundings around = new Surroundings();
    private Stepper stepper;
    private Stepper.End ended;

    @BeforeEach
    void lock() throws StateUnavailable {
        Plan plan = new Plan.Draft().plan("any", Cause.STALE_ATTACHMENT, "", World.NOW, List.of(Surroundings.NODE));
        begin(plan);
    }

    private void begin(Plan plan) throws StateUnavailable {
        Custody custody = new Custody(around.ports);
        Journal journal = Journal.open("r1", plan);
        assertThat(custody.lock(journal, false)).isEmpty();
        stepper = new Stepper(around.ports, around, custody, journal, false, waiting -> {});
        around.calls.clear();
    }

    private static Next batch(String... pods) {
        World world = new World();
        Stream.of(pods).forEach(pod -> world.pod(pod).runningOn("node1"));
        return Next.batch(
                world.snapshot().pods().stream()
                        .map(pod -> act(new Action.ForceDelete(pod)))
                        .toList(),
                () -> GuardResult.PASS);
    }

    /** Deletes these pods, of which the server takes those that the answer applies. Returns each that was sent. */
    private List<String> deleteAll(List<String> pods, Function<String, Actuator.Effect> effect)
            throws StateUnavailable {
        List<String> left = new ArrayList<>(pods);
        List<String> sent = new ArrayList<>();
        around.answer = action -> {
            String pod = ((Action.ForceDelete) action).pod().ref().name();
            sent.add(pod);
            Actuator.Effect result = effect.apply(pod);
            left.removeIf(each -> each.equals(pod) && result == Actuator.Effect.APPLIED);
            return new Actuator.Result(result, "");
        };
        ended = drive(() -> batch(left.toArray(String[]::new)));
        return sent;
    }

    @Test
    void aPodIsNotCalledUnplacedBeforeTheSchedulerHasSeenTheLastWrite() throws StateUnavailable {
        GuardResult turnedDown = new GuardResult.Wait("no node", GuardResult.Wait.Outlook.UNPLACED, List.of());

        Stepper.End end = drive(() -> around.calls.contains("send uncordon") ? turnedDown : WRITE);

        assertThat(end).isInstanceOf(Stepper.Unplaced.class);
        assertThat(around.elapsed()).isBetween(Duration.ofSeconds(15), Duration.ofSeconds(20));
    }

    private static Next.Act act(Action action) {
        return new Next.Act(action, List.of());
    }

    private static Next.Act release(String... volumes) {
        return act(new Action.Release(
                NODE,
                Stream.of(volumes)
                        .map(name -> new PlannedVolume(name, new UniqueVolumeName(name), List.of(), null, null))
                        .toList()));
    }

    /** Each look gets the next answer, and the last one stays. */
    private Stepper.End drive(Next... answers) throws StateUnavailable {
        Deque<Next> left = new ArrayDeque<>(List.of(answers));
        return drive(() -> left.size() > 1 ? left.remove() : left.element());
    }

    private Stepper.End drive(Supplier<Next> answers) throws StateUnavailable {
        return stepper.drive(
                (snapshot, journal) -> {
                    around.calls.add("look");
                    return answers.get();
                },
                World.NOW.plus(TIMEOUT));
    }

    /** Whether a write applies in one try on a server that refuses any Node but the one that it has now. */
    private boolean getsPast() throws StateUnavailable {
        around.world.node("node1").reportedAt(World.NOW.plusSeconds(2));
        Node present = around.world.snapshot().node(Surroundings.NODE).orElseThrow();
        around.answer = action -> new Actuator.Result(
                ((Action.Uncordon) action).node().equals(present) ? Actuator.Effect.APPLIED : Actuator.Effect.TRY_AGAIN,
                "");
        drive(WRITE, WRITE, DONE);
        return states().equals(List.of(Journal.State.APPLIED));
    }

    @Test
    void aFutileWaitEndsEarlyOnlyIfItLasts() throws StateUnavailable {
        GuardResult futile = new GuardResult.Wait("in vain", true);
        assertThat(drive(futile, DONE)).isInstanceOf(Stepper.Through.class);
        assertThat(drive(futile)).isEqualTo(new Stepper.GaveUp("in vain"));
        assertThat(around.elapsed()).isBetween(Duration.ofSeconds(30), Duration.ofSeconds(32));
    }

    @Test
    void aHeartbeatAloneDoesNotStopAWriteToALiveNode() throws StateUnavailable {
        assertThat(getsPast()).isTrue();
    }

    @Test
    void anyOtherChangeOfTheNodeNeedsAnotherLook() throws StateUnavailable {
        around.world.disk("db").wantedOn("node1");
        assertThat(getsPast()).isFalse();
    }

    @Test
    void aHeartbeatStopsAWriteToAFencedNode() throws StateUnavailable {
        Plan plan = stepper.journal().plan().withFence(new Fence(Surroundings.NODE, "bmc", World.NOW, null));
        begin(plan);
        assertThat(getsPast()).isFalse();
    }

    private List<Journal.State> states() {
        return stepper.journal().entries().stream().map(Journal.Entry::state).toList();
    }

    private void answer(Actuator.Effect effect, String text) {
        around.answer = action -> new Actuator.Result(effect, text);
    }

    private static Stepper.End refused(String reason) {
        return new Stepper.Refused(GuardResult.refuse(reason));
    }

    @Test
    void storesTheIntentLooksAgainAndConfirmsTheLockBeforeItSends() throws StateUnavailable {
        assertThat(drive(WRITE, WRITE, DONE)).isEqualTo(new Stepper.Through(List.of(new Evidence("test", "done"))));
        assertThat(around.calls)
                .containsExactly("look", "save open [intended]", "look", "confirm node1", "send uncordon", "look");
        assertThat(states()).containsExactly(Journal.State.APPLIED);
        assertThat(around.said).containsExactly("did uncordon");
    }

    @Test
    void sendsWhatTheSecondLookSawOnceItHasSettled() throws StateUnavailable {
        World later = new World();
        later.node("node1").cordoned();
        Action fresh =
                new Action.Uncordon(later.snapshot().node(Surroundings.NODE).orElseThrow(), true);
        around.answer = action -> new Actuator.Result(Actuator.Effect.APPLIED, String.valueOf(action.equals(fresh)));
        drive(new Next.Act(WRITE.action(), List.of(), Duration.ofSeconds(7)), act(fresh), DONE);
        assertThat(around.pauses).containsExactly(Duration.ofSeconds(7));
        assertThat(stepper.journal().entries())
                .extracting(Journal.Entry::result)
                .containsExactly("true");
    }

    static Stream<Next> otherAnswers() {
        return Stream.of(WRITE, new GuardResult.Wait("for it"), DONE, release("db", "web"));
    }

    @ParameterizedTest
    @MethodSource("otherAnswers")
    void sendsNothingThatTheStoredIntentDoesNotSay(Next second) throws StateUnavailable {
        drive(release("db"), second, DONE);
        assertThat(around.calls).noneMatch(call -> call.startsWith("send"));
        assertThat(states()).containsExactly(Journal.State.NOT_APPLIED);
    }

    @Test
    void aLaterObjectOfTheSameNameIsAnotherTarget() throws StateUnavailable {
        drive(act(new Action.Note("first", "the pod")), act(new Action.Note("second", "the pod")), DONE);
        assertThat(states()).containsExactly(Journal.State.NOT_APPLIED);
    }

    @Test
    void aGuardThatFailsOnTheSecondLookEndsIt() throws StateUnavailable {
        assertThat(drive(WRITE, GuardResult.refuse("no"), DONE)).isEqualTo(refused("no"));
    }

    @Test
    void aProofThatHasAgedSinceItsLookIsMadeAgain() throws StateUnavailable {
        around.onConfirm =
                () -> around.time = around.time.plusSeconds(states().size() == 1 && around.said.isEmpty() ? 11 : 10);

        drive(WRITE, WRITE, WRITE, WRITE, DONE);
        assertThat(around.said)
                .containsExactly(
                        "because the safety checks took too long to still be current, so they are being repeated",
                        "did uncordon");
    }

    @Test
    void aProofMayBeAsSlowAsLookingIs() throws StateUnavailable {
        drive(() -> {
            around.time = around.time.plusSeconds(15);
            return states().contains(Journal.State.APPLIED) ? DONE : WRITE;
        });
        assertThat(around.said).containsExactly("did uncordon");
    }

    @Test
    void anInterruptBetweenIntentAndWriteSendsNothing() throws StateUnavailable {
        around.onPause = () -> around.stop = true;
        assertThat(drive(WRITE)).isEqualTo(new Stepper.Stopped());
        assertThat(states()).containsExactly(Journal.State.NOT_APPLIED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"save", "confirm"})
    void aJournalOrLockThatIsLostEndsItUnsent(String call) {
        around.failures.put(call, StateUnavailable.lasting("lost"));
        assertThatThrownBy(() -> drive(WRITE)).hasMessage("lost");
        assertThat(around.calls).noneMatch(each -> each.startsWith("send"));
        assertThat(states()).containsExactly(Journal.State.NOT_APPLIED);
    }

    @ParameterizedTest
    @ValueSource(strings = {"save", "confirm"})
    void oneThatIsOnlyAwayIsWaitedFor(String call) throws StateUnavailable {
        around.failures.put(call, StateUnavailable.passing("away"));
        drive(() -> states().contains(Journal.State.APPLIED) ? DONE : WRITE);
        assertThat(around.said).containsExactly("for the API server (away)", "did uncordon");
        assertThat(states()).containsExactly(Journal.State.APPLIED);
    }

    @Test
    void anUnreachableServerIsWaitedFor() throws StateUnavailable {
        Stepper.End end = drive(() -> {
            throw new UserError("down");
        });
        assertThat(end).isEqualTo(new Stepper.TimedOut("for the API server (down)"));
    }

    @Test
    void aWriteWithoutAnAnswerStaysIntendedAndIsTriedEightTimesAtMost() throws StateUnavailable {
        answer(Actuator.Effect.UNKNOWN, "timeout");
        assertThat(drive(WRITE))
                .isEqualTo(
                        refused(
                                "tried 8 times to uncordon node1 and remove Unwedge's annotations, and it has not taken effect: timeout"));
        assertThat(states()).hasSize(8).containsOnly(Journal.State.INTENDED);
    }

    @Test
    void triesAreCountedForEachTarget() throws StateUnavailable {
        drive(() -> around.said.size() < 10 ? act(new Action.Note("pod" + around.said.size(), "")) : DONE);
        assertThat(states()).hasSize(10).containsOnly(Journal.State.APPLIED);
        assertThat(around.calls).noneMatch(each -> each.startsWith("send"));
    }

    @Test
    void triesAtAReleaseAreCountedForEachSetOfVolumes() throws StateUnavailable {
        assertThat(drive(() -> around.said.size() < 10 ? release("db" + around.said.size()) : DONE))
                .isInstanceOf(Stepper.Through.class);
        assertThat(drive(release("web"))).isInstanceOf(Stepper.Refused.class);
    }

    @Test
    void aDenialEndsIt() throws StateUnavailable {
        answer(Actuator.Effect.DENIED, "");
        assertThat(drive(WRITE)).isEqualTo(refused("cannot uncordon node1 and remove Unwedge's annotations"));
        assertThat(states()).containsExactly(Journal.State.NOT_APPLIED);
    }

    @Test
    void aConflictIsRetriedUntilTheTimeIsUpAndNotBeyond() throws StateUnavailable {
        around.answer = action -> {
            assertThat(around.elapsed()).isLessThanOrEqualTo(TIMEOUT);
            return new Actuator.Result(Actuator.Effect.TRY_AGAIN, "conflict");
        };
        assertThat(drive(WRITE)).isEqualTo(new Stepper.TimedOut("to uncordon node1 and remove Unwedge's annotations"));
        assertThat(around.said).containsExactly("to uncordon node1 and remove Unwedge's annotations: conflict");
        assertThat(states()).containsExactly(Journal.State.NOT_APPLIED);
    }

    @Test
    void aDoubtStandsOnlyIfItLastsHalfAMinute() throws StateUnavailable {
        GuardResult.Refuse doubt = GuardResult.doubt("busy");
        assertThat(drive(() -> around.elapsed().toSeconds() == 20 ? new GuardResult.Wait("for it") : doubt))
                .isEqualTo(new Stepper.Refused(doubt));
        assertThat(around.elapsed().toSeconds()).isEqualTo(51);
        assertThat(around.said).containsExactly("because busy", "for it", "because busy");
    }

    @Test
    void aDoubtDoesNotOutlastTheDeadline() throws StateUnavailable {
        around.time = World.NOW.plus(TIMEOUT).plusSeconds(1);
        assertThat(drive(GuardResult.doubt("busy"))).isInstanceOf(Stepper.Refused.class);
        assertThat(around.pauses).isEmpty();
    }

    @Test
    void slowLooksAreSpacedOut() throws StateUnavailable {
        Deque<Integer> seconds = new ArrayDeque<>(List.of(0, 2, 9, 0));
        drive(() -> {
            around.time = around.time.plusSeconds(seconds.remove());
            return seconds.isEmpty() ? DONE : new GuardResult.Wait("for it");
        });
        assertThat(around.pauses).extracting(Duration::toMillis).containsExactly(300L, 2000L, 5000L);
    }

    @Test
    void anAnswerThatIsNotUnderstoodIsAGap() {
        Sources mute = new Sources() {
            @Override
            public void meet(Collection<Need> needs, Snapshot.Builder into) {}

            @Override
            public Instant now() {
                return World.NOW;
            }
        };
        GuardResult verdict =
                NeedResolver.afresh(mute, snapshot -> SnapshotCovers.queries(snapshot, Query.all(Kind.POD)));
        assertThat(verdict)
                .isInstanceOfSatisfying(
                        GuardResult.Refuse.class,
                        refusal -> assertThat(refusal.reason()).contains("not understood"));
        assertThatThrownBy(() -> NeedResolver.afresh(
                        mute, snapshot -> new GuardResult.NeedsData(List.of(Need.of(Query.all(Kind.POD))))))
                .hasMessageContaining("asked again");
    }

    @Test
    void aWriteIsNotSentPastAHeartbeatOnceItsLookIsOld() throws StateUnavailable {
        around.world.node("node1").reportedAt(World.NOW.plusSeconds(2));
        around.answer = action -> {
            around.time = around.time.plusSeconds(11);
            return new Actuator.Result(Actuator.Effect.TRY_AGAIN, "");
        };

        drive(WRITE, WRITE, DONE);

        assertThat(around.calls).containsOnlyOnce("send uncordon");
    }

    @Test
    void aBatchHasOneSaveOneSecondLookAndOneConfirmation() throws StateUnavailable {
        assertThat(deleteAll(List.of("b", "a", "c"), pod -> Actuator.Effect.APPLIED))
                .containsExactly("b", "a", "c");
        assertThat(around.calls)
                .containsExactly(
                        "look",
                        "save open [intended, intended, intended]",
                        "look",
                        "confirm node1",
                        "send force-delete",
                        "send force-delete",
                        "send force-delete",
                        "look");
        assertThat(states()).hasSize(3).containsOnly(Journal.State.APPLIED);
    }

    @Test
    void ofABatchOnlyWhatBothLooksFindDueIsSent() throws StateUnavailable {
        drive(batch("a", "b"), batch("b", "c"), DONE);

        assertThat(around.calls).containsOnlyOnce("send force-delete");
        assertThat(states()).containsExactly(Journal.State.NOT_APPLIED, Journal.State.APPLIED);
    }

    @ParameterizedTest
    @EnumSource(names = {"TRY_AGAIN", "UNKNOWN"})
    void aFailedWriteEndsItsBatchAndGoesLastInTheNext(Actuator.Effect failure) throws StateUnavailable {
        List<String> sent =
                deleteAll(List.of("a", "b", "c"), pod -> pod.equals("c") ? Actuator.Effect.APPLIED : failure);

        assertThat(sent).startsWith("a", "b", "c", "a", "b");
        assertThat(around.calls.subList(3, 6)).containsExactly("confirm node1", "send force-delete", "look");
    }

    /** One pod for each priority, with a claim unless its priority is negative. */
    private static Next podsOfPriority(int... priorities) {
        World world = new World();
        for (int index = 0; index < priorities.length; index++) {
            PodSketch pod = world.pod("db-" + (100 + index))
                    .runningOn("node1")
                    .placement(new Placement(
                            Selector.EVERYTHING,
                            List.of(),
                            List.of(),
                            List.of(),
                            List.of(),
                            List.of(),
                            new Placement.Demand(priorities[index], true, Map.of(), List.of())));
            if (priorities[index] >= 0) {
                pod.uses("data-" + index);
            }
        }
        return Next.batch(
                world.snapshot().pods().stream()
                        .map(pod -> act(new Action.ForceDelete(pod)))
                        .toList(),
                () -> GuardResult.PASS);
    }

    private List<String> sends() {
        return around.calls.stream()
                .filter(call -> call.startsWith("send") || call.startsWith("wave"))
                .toList();
    }

    @Test
    void theFirstDeleteGoesAloneAndTheOthersInWaves() throws StateUnavailable {
        Next all = podsOfPriority(new int[8]);
        drive(all, all, DONE);

        assertThat(sends()).containsExactly("send force-delete", "wave of 4", "wave of 3");
        assertThat(states()).hasSize(8).containsOnly(Journal.State.APPLIED);
    }

    @Test
    void aWaveHasOnePriorityAndNoPodWithoutAClaim() throws StateUnavailable {
        Next all = podsOfPriority(-1, -1, -1, 9, 9, 0, 0, 0);
        drive(all, all, DONE);

        assertThat(sends())
                .containsExactly(
                        "send force-delete", "send force-delete", "send force-delete", "wave of 2", "wave of 3");
    }

    @Test
    void aConflictEndsTheBatchAfterItsWaveWhoseOtherAnswersAreKept() throws StateUnavailable {
        around.answer = action -> new Actuator.Result(
                action.describe().endsWith("db-101") ? Actuator.Effect.TRY_AGAIN : Actuator.Effect.APPLIED, "");
        Next all = podsOfPriority(9, 9, 9, 0, 0);
        drive(all, all, DONE);

        assertThat(sends()).containsExactly("send force-delete", "wave of 2");
        assertThat(states())
                .containsExactly(
                        Journal.State.APPLIED,
                        Journal.State.NOT_APPLIED,
                        Journal.State.APPLIED,
                        Journal.State.NOT_APPLIED,
                        Journal.State.NOT_APPLIED);
    }

    @Test
    void aDeniedWriteEndsItOnlyAfterTheOthers() throws StateUnavailable {
        assertThat(deleteAll(
                        List.of("a", "b"), pod -> pod.equals("a") ? Actuator.Effect.DENIED : Actuator.Effect.APPLIED))
                .containsExactly("a", "b", "a");
        assertThat(ended).isEqualTo(refused("cannot force-delete pod shop/a"));
    }

    @Test
    void aProcedureHearsOfADeniedDeleteAndMayGoOnWithoutIt() throws StateUnavailable {
        answer(Actuator.Effect.DENIED, "protected");
        Next.Act delete = (Next.Act) batch("a");

        assertThat(drive(() -> stepper.journal().denial(delete.action()).isPresent() ? GuardResult.PASS : delete))
                .isInstanceOf(Stepper.Through.class);
    }

    @Test
    void aSlowBatchGetsANewProofHalfway() throws StateUnavailable {
        deleteAll(List.of("a", "b", "c"), pod -> {
            around.time = around.time.plusSeconds(2);
            return Actuator.Effect.APPLIED;
        });

        assertThat(around.calls)
                .filteredOn(call -> call.startsWith("save"))
                .containsExactly("save open [intended, intended, intended]", "save open [applied, applied, intended]");
    }

    @Test
    void anInterruptEndsABatchAfterTheCurrentWrite() throws StateUnavailable {
        deleteAll(List.of("a", "b"), pod -> {
            around.stop = true;
            return Actuator.Effect.APPLIED;
        });

        assertThat(states()).containsExactly(Journal.State.APPLIED, Journal.State.NOT_APPLIED);
    }

    @Test
    void runsThatDieEarlyInABatchUseUpNoTriesOfItsLaterWrites() {
        Journal journal = stepper.journal();
        for (int run = 0; run < 20; run++) {
            journal = journal.intend((Next.Act) batch("a", "b"), World.NOW);
        }
        assertThat(journal.tried(Action.ForceDelete.VERB)).hasSize(4);
    }

    @Test
    void theLockIsGivenUpForAWaitAndTakenAgainForAWrite() throws StateUnavailable {
        Next wait = new GuardResult.Wait("for it");
        around.onPause = () -> assertThat(around.held.isEmpty()
                        || around.elapsed().toMillis() <= 1000
                        || around.calls.contains("lock node1"))
                .isTrue();

        drive(WRITE, WRITE, wait, wait, wait, wait, wait, wait, release("db"), release("db"), DONE);

        assertThat(around.calls)
                .filteredOn(call -> !call.equals("look"))
                .containsExactly(
                        "save open [intended]",
                        "confirm node1",
                        "send uncordon",
                        "save open [applied]",
                        "attend r1",
                        "unlock node1",
                        "lock node1",
                        "save open [applied, intended]",
                        "confirm node1",
                        "send release");
    }

    @Test
    void aRunThatWasTakenOverWhileItWaitedWritesNoMore() {
        Next wait = new GuardResult.Wait("for it");
        around.failures.put("attendance", StateUnavailable.lasting("taken over"));

        assertThatThrownBy(() -> drive(WRITE, WRITE, wait, wait, wait, wait, wait, release("db")))
                .hasMessage("taken over");
        assertThat(stepper.journal().entries()).hasSize(1);
    }

    @Test
    void aPlanOfManyVolumesAsksSeldomWhileItsPodsStart() throws StateUnavailable {
        Plan.Draft draft = new Plan.Draft();
        draft.volumes.addAll(
                Collections.nCopies(30, new PlannedVolume("db", new UniqueVolumeName("db"), List.of(), null, null)));
        begin(draft.plan("any", Cause.STALE_ATTACHMENT, "", World.NOW, List.of(Surroundings.NODE)));

        drive(new GuardResult.Wait(
                "for it",
                GuardResult.Wait.Outlook.EXPECTED,
                List.of(new PodState(ObjectRef.pod("shop", "a"), false, ""))));

        assertThat(around.pauses).hasSizeLessThan(22).allMatch(pause -> pause.toSeconds() <= 5);
    }
}
