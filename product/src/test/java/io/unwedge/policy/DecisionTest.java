package io.unwedge.policy;

import static io.unwedge.policy.Plans.NODE1;
import static io.unwedge.policy.Plans.NODE2;
import static io.unwedge.policy.Plans.NODE3;
import static io.unwedge.policy.Plans.POLICY;
import static io.unwedge.policy.Plans.plan;
import static io.unwedge.policy.Plans.reasons;
import static org.assertj.core.api.Assertions.assertThat;

import io.unwedge.cause.Cause;
import io.unwedge.fixture.MetaSketch;
import io.unwedge.fixture.World;
import io.unwedge.plan.Action;
import io.unwedge.plan.Fence;
import io.unwedge.plan.GuardResult;
import io.unwedge.plan.Journal;
import io.unwedge.plan.Plan;
import io.unwedge.plan.PlannedPod;
import io.unwedge.plan.Quarantine;
import io.unwedge.plan.Risk;
import io.unwedge.plan.guard.OptOut;
import io.unwedge.snapshot.Gap;
import io.unwedge.snapshot.Kind;
import io.unwedge.snapshot.Lease;
import io.unwedge.snapshot.Namespace;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.NodeSample;
import io.unwedge.snapshot.ObjectRef;
import io.unwedge.snapshot.Power;
import io.unwedge.snapshot.Selector;
import io.unwedge.snapshot.Taint;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.EnumSource;

/** Each test starts from an incident whose plan would run. A new phase or brake does not compile until it has a case here. */
class DecisionTest {
    private static final Instant NOW = World.NOW;
    private static final GuardResult.Refuse NO_PROOF = GuardResult.refuse("node1 may still be running");
    private static final Policy.Rule OBSERVE = new Policy.Rule(false, Set.of());
    private static final Policy.Rule RECOVER = new Policy.Rule(true, Set.of());

    private final World world = new World();
    private Policy policy = POLICY;
    private Plan plan;
    private ClusterHealth health = new ClusterHealth(NOW, 3, List.of(), null, "");
    private List<DisruptionBudget> budgets = List.of();
    private List<Brake> unread = List.of();
    private List<StorageUse> storage = List.of();
    private List<UnderWay> running = List.of();
    private List<Attempt> history = List.of();
    private int attempts;
    private String approval = "";
    private @Nullable Instant notBefore;

    DecisionTest() {
        world.node("node1");
        world.pod("db").runningOn("node1");
        world.add(
                new Namespace(new MetaSketch(new ObjectRef(Kind.NAMESPACE, null, World.NAMESPACE)).build(), List.of()));
        plan = planWith(Risk.SAFE, NODE1);
    }

    private Plan planWith(Risk risk, NodeName node) {
        Plan.Draft draft = new Plan.Draft();
        draft.pods.add(PlannedPod.of(Plans.pod(world, "db"), List.of(risk)));
        return draft.plan("steer", Cause.ATTACH_HUNG, "move db", NOW, List.of(node));
    }

    private BrakeReadings read(Plan any) {
        return new BrakeReadings(health, world.snapshot(), budgets, unread, storage);
    }

    private static BrakeReadings notToBeRead(Plan plan) {
        throw new AssertionError("the brakes were read for " + plan.title());
    }

    private IncidentRecord record() {
        return new IncidentRecord("attach-hung-x7", "uid", attempts, approval, notBefore);
    }

    private Decision decide(Plan... plans) {
        return Decision.of(
                policy,
                new Decision.Options(Cause.ATTACH_HUNG, List.of(plans), List.of(), List.of()),
                this::read,
                record(),
                NOW);
    }

    private Decision withoutPlan(List<GuardResult.Refuse> refusals, List<Brake> excluded) {
        return Decision.of(
                policy,
                new Decision.Options(Cause.ATTACH_HUNG, List.of(), refusals, excluded),
                DecisionTest::notToBeRead,
                record(),
                NOW);
    }

    private Decision ended(Journal.Outcome outcome, int writes) {
        Journal.Entry entry = new Journal.Entry("evict", "db", "evict db", List.of(), Journal.State.APPLIED, "", NOW);
        Journal journal = new Journal("r1", plan, Collections.nCopies(writes, entry), outcome, "how it ended", NOW);
        return Decision.ofClosedJournal(policy, journal, record(), NOW);
    }

    private boolean mustStop() {
        return Decision.mustStop(
                policy,
                new Decision.Run(plan, false, false),
                health,
                world.snapshot().node(NODE1).stream().toList());
    }

    private static String shown(Decision decision) {
        return decision.getClass().getSimpleName() + " " + decision.status().reason();
    }

    @ParameterizedTest
    @EnumSource
    void everyPhaseIsReached(Phase phase) {
        record Case(Decision decision, String shown) {}
        Case reached = switch (phase) {
            case OBSERVED -> new Case(withoutPlan(List.of(), List.of()), "Observe NoAutomaticFix");
            case HELD -> {
                apply(Brake.Reason.PAUSED);
                yield new Case(decide(plan), "Hold Paused");
            }
            case AWAITING_APPROVAL -> new Case(decide(planWith(Risk.LOSSY, NODE1)), "AwaitApproval RiskNotAllowed");
            case REFUSED -> new Case(withoutPlan(List.of(NO_PROOF), List.of()), "Refuse NoProof");
            case RECOVERING -> new Case(decide(plan), "Run Started");
            case UNVERIFIED -> new Case(ended(Journal.Outcome.UNVERIFIED, 1), "Retry TimedOut");
            case VERIFIED -> new Case(ended(Journal.Outcome.VERIFIED, 1), "Close Verified");
            case RESOLVED ->
                new Case(Decision.ofNothingFound(Phase.HELD, Optional.empty()).orElseThrow(), "Close NoLongerFound");
            case UNDONE -> new Case(ended(Journal.Outcome.UNDONE, 1), "Retry Undone");
        };
        assertThat(reached.decision().status().phase()).isEqualTo(phase);
        assertThat(shown(reached.decision())).isEqualTo(reached.shown());
    }

    /** How far a brake reaches. Each also holds what those before it hold. */
    private enum Reach {
        NEW_PLANS,
        OPEN_JOURNALS,
        RUNNING_RECOVERIES
    }

    /** Brings about this brake and no other. */
    private Reach apply(Brake.Reason reason) {
        return switch (reason) {
            case PAUSED -> {
                policy = Plans.policy(true, Selector.EVERYTHING, Selector.EVERYTHING);
                yield Reach.RUNNING_RECOVERIES;
            }
            case CUT_OFF -> {
                health = new ClusterHealth(NOW, 3, List.of(), null, "no watch");
                yield Reach.RUNNING_RECOVERIES;
            }
            case NODE_STORM -> {
                health = new ClusterHealth(NOW, 3, List.of(NODE2, NODE3), null, "");
                yield Reach.RUNNING_RECOVERIES;
            }
            case EXCLUDED -> {
                world.node("node1").meta().annotation(OptOut.ANNOTATION, "true");
                yield Reach.RUNNING_RECOVERIES;
            }
            case OTHER_REMEDIATOR -> {
                world.node("node1").tainted(Taint.OUT_OF_SERVICE, "NoExecute");
                yield Reach.RUNNING_RECOVERIES;
            }
            case STORAGE_OUTAGE -> {
                storage = Stream.of(NODE1, NODE2, NODE3)
                        .map(node -> new StorageUse("san", node, true, NOW.minusSeconds(180)))
                        .toList();
                yield Reach.OPEN_JOURNALS;
            }
            case DISRUPTION_BUDGET -> {
                budgets = List.of(new DisruptionBudget(World.NAMESPACE, "all", Selector.EVERYTHING, 0));
                yield Reach.OPEN_JOURNALS;
            }
            case UNSEEN -> {
                world.with(seen -> seen.add(new Gap(null, "the Lease of node1", Gap.Why.FORBIDDEN, "forbidden")));
                yield Reach.OPEN_JOURNALS;
            }
            case NODE_BUSY -> {
                running = Plans.writing(plan("fail-over", NODE1));
                yield Reach.OPEN_JOURNALS;
            }
            case CONCURRENCY_LIMIT -> {
                running = Plans.writing(plan("steer", NODE2), plan("steer", NODE3));
                yield Reach.OPEN_JOURNALS;
            }
            case HOURLY_LIMIT -> {
                history = Collections.nCopies(3, new Attempt(NOW, "steer", "", false));
                yield Reach.NEW_PLANS;
            }
            case BACK_OFF -> {
                notBefore = NOW.plusSeconds(1);
                yield Reach.NEW_PLANS;
            }
            case OWNER_LIMIT -> {
                plan = plan("recreate-pod", NODE1, Plans.pod(world, "db"));
                history = Collections.nCopies(3, Attempt.of(plan, World.ago(Duration.ofHours(2))));
                yield Reach.NEW_PLANS;
            }
        };
    }

    /** The limits come last, as they do in the controller. */
    private List<String> holds(Decision decision) {
        return reasons(
                decision instanceof Decision.Run run
                        ? Attempt.limits(policy, plan, running, run.resumed() ? List.of() : history, NOW)
                        : decision.status().brakes());
    }

    @ParameterizedTest
    @EnumSource
    void everyBrakeHoldsAPlanThatWouldRun(Brake.Reason reason) {
        assertThat(decide(plan)).isEqualTo(new Decision.Run(plan, false, false));
        assertThat(holds(decide(plan))).isEmpty();
        assertThat(mustStop()).isFalse();

        Reach reach = apply(reason);

        assertThat(holds(decide(plan))).containsExactly(reason.id());
        assertThat(holds(Decision.ofOpenJournal(policy, Journal.open("r1", plan), this::read)))
                .isEqualTo(reach == Reach.NEW_PLANS ? List.of() : List.of(reason.id()));
        assertThat(mustStop()).isEqualTo(reach == Reach.RUNNING_RECOVERIES);
    }

    @ParameterizedTest
    @EnumSource
    void anApprovalLiftsNoBrakeButTheBackOff(Brake.Reason reason) {
        apply(reason);
        approval = ApprovalDigest.of(plan, "uid", 0);
        assertThat(holds(decide(plan))).isEqualTo(reason == Brake.Reason.BACK_OFF ? List.of() : List.of(reason.id()));
    }

    @Test
    void anApprovalServesOneRunOfOnePlan() {
        Plan lossy = planWith(Risk.LOSSY, NODE1);
        notBefore = NOW.plusSeconds(60);
        Decision.AwaitApproval asked = (Decision.AwaitApproval) decide(lossy);
        assertThat(asked.status().message()).contains("lossy", "volumerecovery attach-hung-x7", asked.digest());

        approval = asked.digest();
        assertThat(decide(lossy)).isEqualTo(new Decision.Run(lossy, false, false));
        assertThat(decide(planWith(Risk.LOSSY, NODE2))).isInstanceOf(Decision.AwaitApproval.class);

        attempts++;
        assertThat(decide(lossy)).isInstanceOf(Decision.AwaitApproval.class);
    }

    private Plan failOver(Fence.Way way) {
        return plan("fail-over", NODE1).withFence(new Fence(NODE1, "bmc", NOW, null, way, "rack1", Duration.ZERO));
    }

    @ParameterizedTest
    @CsvSource({"STATED,false", "FOUND,false", "IDENTIFIED,false", "POWER_OFF,true", "REVOKE,true"})
    void aStormAndItsCoolDownHoldFencingAndNoFailOverFromAMachineThatIsOff(Fence.Way way, boolean held) {
        plan = failOver(way);
        List<String> expected = held ? List.of("NodeStorm") : List.of();
        for (ClusterHealth stormy : List.of(
                new ClusterHealth(NOW, 5, List.of(NODE1, NODE2), NOW, ""),
                new ClusterHealth(NOW, 5, List.of(), NOW, ""))) {
            health = stormy;
            assertThat(holds(decide(plan))).isEqualTo(expected);
            assertThat(holds(Decision.ofOpenJournal(policy, Journal.open("r1", plan), this::read)))
                    .isEqualTo(expected);
            assertThat(mustStop()).isEqualTo(held);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "OFF,INTENDED,true",
        "ON,APPLIED,false",
        "PAUSED,APPLIED,false",
        "OFF_OR_SUSPENDED,INTENDED,false",
        "OFF_OR_SUSPENDED,APPLIED,true"
    })
    void aHalfDonePowerOffGoesOnInAStormOnceTheMachineIsOff(Power.State state, Journal.State powerOff, boolean goesOn) {
        apply(Brake.Reason.NODE_STORM);
        world.with(seen ->
                seen.add(new Power(new NodeSample.Taken(NODE1, NOW, "bmc"), "bmc", "rack1", state, true, true, null)));

        Journal.Entry entry = new Journal.Entry(Action.PowerOff.VERB, "node1", "", List.of(), powerOff, "", NOW);
        Journal journal =
                new Journal("r1", failOver(Fence.Way.POWER_OFF), List.of(entry), Journal.Outcome.OPEN, "", NOW);

        Decision decision = Decision.ofOpenJournal(policy, journal, this::read);

        assertThat(shown(decision)).isEqualTo(goesOn ? "Run Resumed" : "Hold NodeStorm");
        if (decision instanceof Decision.Run run) {
            assertThat(Decision.mustStop(policy, run, health, List.of())).isFalse();
        }
    }

    @Test
    void noMachineIsFencedInAStormWhateverLetTheRunBegin() {
        Action powerOff = new Action.PowerOff(NODE1, "bmc", "rack1");
        assertThat(Decision.mustStopBefore(powerOff, policy, health)).isFalse();

        apply(Brake.Reason.NODE_STORM);

        assertThat(Decision.mustStopBefore(powerOff, policy, health)).isTrue();
        assertThat(Decision.mustStopBefore(new Action.Revoke(NODE1, "ceph", "10.0.0.1"), policy, health))
                .isTrue();
        assertThat(Decision.mustStopBefore(new Action.ForceDelete(Plans.pod(world, "db")), policy, health))
                .isFalse();
    }

    @Test
    void aPlanThatBacksOffDoesNotHideTheRequestToApproveAWiderOne() {
        Plan lossy = planWith(Risk.LOSSY, NODE1);
        notBefore = NOW.plusSeconds(60);

        assertThat(decide(plan, lossy))
                .isInstanceOfSatisfying(
                        Decision.AwaitApproval.class,
                        asked -> assertThat(asked.plan()).isEqualTo(lossy));
    }

    @Test
    void anApprovedPlanGoesBeforeOneThatWouldUseUpItsApproval() {
        Plan lossy = planWith(Risk.LOSSY, NODE1);
        assertThat(decide(plan, lossy)).isEqualTo(new Decision.Run(plan, false, false));

        approval = ApprovalDigest.of(lossy, "uid", 0);

        assertThat(decide(plan, lossy)).isEqualTo(new Decision.Run(lossy, false, false));
    }

    @ParameterizedTest
    @CsvSource({"VERIFIED,Close Verified", "UNVERIFIED,Close TimedOut"})
    void anIncidentThatAnotherRunHasWorkedOnClosesAsThatRunEnded(Journal.Outcome outcome, String shown) {
        Journal other = Journal.open("r1", plan).close(outcome, "how it ended", NOW);

        assertThat(Decision.ofNothingFound(Phase.OBSERVED, Optional.of(other)).map(DecisionTest::shown))
                .hasValue(shown);
    }

    @Test
    void aPodWithoutAPlaceIsNoReasonToTryAgain() {
        Journal journal = Journal.open("r1", plan).closeUnplaced("no node fits pod shop/db", List.of(), NOW);

        assertThat(shown(Decision.ofClosedJournal(policy, journal, record(), NOW)))
                .isEqualTo("Close NoPlace");
    }

    @Test
    void aHeldPlanDoesNotAskForApproval() {
        apply(Brake.Reason.NODE_STORM);
        assertThat(shown(decide(planWith(Risk.LOSSY, NODE1)))).isEqualTo("Hold NodeStorm");
    }

    @Test
    void aCausesRuleReplacesTheGeneralOne() {
        Plan disruptive = planWith(Risk.DISRUPTIVE, NODE1);
        Policy.Rule allowing = new Policy.Rule(true, Set.of(Risk.DISRUPTIVE));

        policy = Plans.policy(OBSERVE, Map.of(Cause.ATTACH_HUNG, allowing));
        assertThat(decide(disruptive)).isInstanceOf(Decision.Run.class);
        assertThat(decide(planWith(Risk.LOSSY, NODE1))).isInstanceOf(Decision.AwaitApproval.class);

        policy = Plans.policy(allowing, Map.of(Cause.ATTACH_HUNG, RECOVER));
        assertThat(decide(disruptive)).isInstanceOf(Decision.AwaitApproval.class);
    }

    @Test
    void anObserverRunsNothingAndReadsNoBrakeEvenWithAnApproval() {
        policy = Plans.policy(RECOVER, Map.of(Cause.ATTACH_HUNG, OBSERVE));
        approval = ApprovalDigest.of(plan, "uid", 0);
        Decision.Options options = new Decision.Options(Cause.ATTACH_HUNG, List.of(plan), List.of(), List.of());

        assertThat(List.of(
                        Decision.of(policy, options, DecisionTest::notToBeRead, record(), NOW),
                        Decision.ofOpenJournal(policy, Journal.open("r1", plan), DecisionTest::notToBeRead),
                        withoutPlan(List.of(NO_PROOF), List.of(new Brake(Brake.Reason.EXCLUDED, "")))))
                .extracting(DecisionTest::shown)
                .containsOnly("Observe ObserveMode");
        assertThat(mustStop()).isTrue();
    }

    @Test
    void aDriversRestartIsLeftToAPersonAndNotBlamedOnTheMode() {
        Plan restart = plan("restart-driver", NODE1);
        Decision halfDone = Decision.ofOpenJournal(policy, Journal.open("r1", restart), DecisionTest::notToBeRead);

        assertThat(List.of(decide(restart), halfDone)).allSatisfy(decision -> {
            assertThat(shown(decision)).isEqualTo("Observe NoAutomaticFix");
            assertThat(decision.status().message())
                    .contains("never restarts a driver", "kubectl unwedge fix")
                    .doesNotContain("Observe");
        });
        assertThat(halfDone.status().message()).contains("half done", "fix node/node1");
    }

    @Test
    void leftoverTaintsAreRemovedIfAnyCauseIsRecovered() {
        policy = Plans.policy(OBSERVE, Map.of(Cause.NODE_DOWN_HOLDING_VOLUME, RECOVER));
        assertThat(decide(plan("tidy", NODE1))).isInstanceOf(Decision.Run.class);
        assertThat(decide(plan("readmit", NODE1))).isInstanceOf(Decision.Observe.class);

        policy = Plans.policy(OBSERVE, Map.of());
        assertThat(decide(plan("tidy", NODE1))).isInstanceOf(Decision.Observe.class);
    }

    @Test
    void anExclusionIsNotCalledALackOfProof() {
        assertThat(shown(withoutPlan(List.of(NO_PROOF), List.of(new Brake(Brake.Reason.EXCLUDED, "opted out")))))
                .isEqualTo("Hold Excluded");
    }

    @Test
    void aPlanThatWaitsDoesNotKeepAnotherWaiting() {
        Plan lossy = planWith(Risk.LOSSY, NODE2);
        assertThat(decide(lossy, plan)).isEqualTo(new Decision.Run(plan, false, false));

        apply(Brake.Reason.EXCLUDED);
        assertThat(decide(lossy, plan)).isInstanceOf(Decision.AwaitApproval.class);
        assertThat(decide(plan, lossy)).isInstanceOf(Decision.AwaitApproval.class);
    }

    @Test
    void anOpenJournalNeedsNoSecondApproval() {
        assertThat(shown(Decision.ofOpenJournal(policy, Journal.open("r1", planWith(Risk.LOSSY, NODE1)), this::read)))
                .isEqualTo("Run Resumed");
    }

    @Test
    void aHoldListsEveryBrakeAndIsNamedForTheFirst() {
        Stream.of(Brake.Reason.BACK_OFF, Brake.Reason.PAUSED, Brake.Reason.DISRUPTION_BUDGET)
                .forEach(this::apply);
        world.pod("db").meta().annotation(OptOut.ANNOTATION, "true");
        world.add(
                new Lease(new MetaSketch(Remediators.leaseOf(NODE1)).build(), "nhc", NOW, null, Duration.ofMinutes(1)));
        unread = List.of(Brake.unread("the PodDisruptionBudgets in namespace bank", "forbidden"));

        assertThat(shown(decide(plan))).isEqualTo("Hold Paused");
        assertThat(holds(decide(plan)))
                .containsExactly("Paused", "OtherRemediator", "Excluded", "DisruptionBudget", "Unseen", "BackOff");
    }

    @Test
    void aDeletedNodeIsOutsideANodeSelectorButItsPlaceholderStopsNothing() {
        policy = Plans.policy(false, Selector.EVERYTHING, Selector.of(Map.of("tier", "gold")));
        assertThat(shown(decide(plan("fail-over", new NodeName("gone"))))).isEqualTo("Hold Excluded");

        world.node("node1").meta().annotation(Quarantine.PLACEHOLDER, "r1");
        assertThat(mustStop()).as("a kubelet has adopted it").isTrue();
        world.node("node1").kubeletVersion("");
        assertThat(mustStop()).isFalse();
    }

    @ParameterizedTest
    @CsvSource({"UNVERIFIED,1,1,120", "UNVERIFIED,1,3,480", "UNDONE,1,99,7680", "REFUSED,0,1,10", "REFUSED,0,2,20"})
    void theBackOffDoublesAndIsShortIfNothingWasWritten(Journal.Outcome outcome, int writes, int tries, int seconds) {
        attempts = tries;
        assertThat(((Decision.Retry) ended(outcome, writes)).notBefore()).isEqualTo(NOW.plusSeconds(seconds));
    }

    @Test
    void aRecreationHasItsOwnersBackOffAndAShortTimeout() {
        assertThat(policy.timeoutFor(plan)).isEqualTo(Duration.ofMinutes(10));
        plan = plan("recreate-pod", NODE1, Plans.pod(world, "db"));
        assertThat(policy.timeoutFor(plan)).isEqualTo(Duration.ofMinutes(4));
        assertThat(((Decision.Retry) ended(Journal.Outcome.UNVERIFIED, 1)).notBefore())
                .isNull();
    }

    @Test
    void aFailedRecoveryIsNotCalledResolved() {
        assertThat(Stream.of(Phase.values())
                        .filter(phase ->
                                Decision.ofNothingFound(phase, Optional.empty()).isEmpty()))
                .containsExactly(Phase.UNVERIFIED, Phase.UNDONE);
        assertThat(shown(ended(Journal.Outcome.REFUSED, 1))).isEqualTo("Retry StoppedByGuard");
    }
}
