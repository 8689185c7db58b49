package io.unwedge.history;

import static org.assertj.core.api.Assertions.assertThat;

import io.unwedge.cause.Cause;
import io.unwedge.history.PostMortem.Act;
import io.unwedge.history.PostMortem.Role;
import io.unwedge.plan.Action;
import io.unwedge.plan.Journal;
import io.unwedge.plan.Loss;
import io.unwedge.plan.Plan;
import io.unwedge.plan.PlannedPod;
import io.unwedge.plan.PodState;
import io.unwedge.plan.Provenance;
import io.unwedge.snapshot.Meta;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.ObjectRef;
import io.unwedge.snapshot.Uid;
import java.time.Instant;
import java.util.List;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class PostMortemsTest {
    private static final Instant START = Instant.parse("2026-03-01T12:00:00Z");
    private static final Plan PLAN = new Plan.Draft()
            .plan("fail-over", Cause.NODE_DOWN_HOLDING_VOLUME, "fail over", START, List.of(new NodeName("node1")));
    private static final Journal JOURNAL = Journal.open("r1", PLAN).withProvenance(Provenance.of(PLAN, List.of()));

    /** Its spec has an approval, whether or not the run used that. */
    private static JsonNode record(String status) {
        return JsonMapper.shared().readTree("""
                {'metadata': {'name': 'incident'}, 'spec': {'approve': 'digest', 'approvedBy': 'bob'},
                 'status': {%s 'attempts': 1, 'plan': {'id': 'r1'}, 'history': [{'at': '2026-03-01T12:00:00Z'}]}}
                """.formatted(status).replace('\'', '"'));
    }

    /** With the journal, and once that has been pruned. */
    private static List<PostMortem> told(Journal journal, JsonNode record) {
        return List.of(
                new PostMortems(List.of(journal), List.of(record)).all().get(0),
                new PostMortems(List.of(), List.of(record)).all().get(0));
    }

    @Test
    void theApproverIsTheOneWhoseApprovalTheRunUsed() {
        assertThat(told(JOURNAL, record("'approvedBy': 'ann', 'approvedAt': '2026-03-01T11:59:00Z',")))
                .allSatisfy(one -> assertThat(one.acts())
                        .containsExactly(
                                new Act(Role.APPROVED, "ann", Act.CONTROLLER, START.minusSeconds(60), List.of()),
                                new Act(Role.STARTED, null, Act.CONTROLLER, START, List.of())));
    }

    @Test
    void anApprovalThatTheRunDidNotUseIsNone() {
        assertThat(told(JOURNAL, record("")))
                .allSatisfy(one -> assertThat(one.acts()).map(Act::role).containsExactly(Role.STARTED));
    }

    @Test
    void anEarlierReleasesApprovalNamesNobody() {
        assertThat(told(Journal.open("r1", PLAN), record("")).get(0).first(Role.APPROVED))
                .hasValueSatisfying(act -> assertThat(act.user()).isNull());
    }

    private static PlannedPod planned(String name, String ownerKind, Loss... losses) {
        return new PlannedPod(
                ObjectRef.pod("shop", name),
                new Uid(name),
                new Meta.Owner(ownerKind, "owner", null),
                List.of(),
                List.of(losses),
                false);
    }

    private static Journal moving(List<Journal.Entry> writes, PlannedPod... pods) {
        Plan.Draft draft = new Plan.Draft();
        draft.pods.addAll(List.of(pods));
        Plan plan = draft.plan(PLAN.procedure(), PLAN.cause(), PLAN.title(), START, PLAN.nodes());
        return new Journal("r1", plan, writes, Journal.Outcome.OPEN, "", START)
                .withProvenance(Provenance.of(plan, List.of()));
    }

    private static List<String> back(Journal journal) {
        return new PostMortems(List.of(journal), List.of())
                .all().get(0).pods().stream()
                        .filter(pod -> pod.until() != null)
                        .map(PostMortem.Downtime::pod)
                        .toList();
    }

    @Test
    void onlyThePodsThatFoundAPlaceHaveAnEndOfDowntime() {
        Journal journal = moving(
                List.of(),
                planned("db-0", "StatefulSet"),
                planned("db-1", "StatefulSet"),
                planned("web-7d-aaaaa", "ReplicaSet"),
                planned("api-5f-aaaaa", "ReplicaSet"),
                planned("api-5f-bbbbb", "ReplicaSet"),
                planned("pg-1", "Cluster"));
        List<PodState> ends = Stream.of("+db-0", "-db-1", "+web-7d-ccccc", "+api-5f-ccccc", "-api-5f-ddddd", "+pg-2")
                .map(end -> new PodState(ObjectRef.pod("shop", end.substring(1)), end.startsWith("+"), ""))
                .toList();

        assertThat(back(journal.closeUnplaced("no node", ends, START)))
                .containsExactly("shop/db-0", "shop/web-7d-aaaaa");
    }

    @Test
    void aPodThatWasRemovedForGoodHasNoEndOfDowntime() {
        Journal journal = moving(
                List.of(new Journal.Entry(
                        Action.ForceDelete.VERB, "once", "", List.of(), Journal.State.APPLIED, "", START)),
                planned("db-0", "StatefulSet"),
                planned("once", "Job", new Loss.NotRecreated()));

        assertThat(back(journal.close(Journal.Outcome.VERIFIED, "", START))).containsExactly("shop/db-0");
    }

    @Test
    void aRecoveryWhosePodHadNoPlaceIsNotCalledUnverified() {
        assertThat(told(
                        JOURNAL.closeUnplaced("no node", List.of(), START),
                        record("'outcome': 'unverified', 'reason': 'NoPlace',")))
                .map(PostMortem::outcome)
                .containsOnly("unplaced");
    }
}
