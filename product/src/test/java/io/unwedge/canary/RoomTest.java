package io.unwedge.canary;

import static org.assertj.core.api.Assertions.assertThat;

import io.unwedge.fixture.PodSketch;
import io.unwedge.fixture.World;
import io.unwedge.snapshot.Kind;
import io.unwedge.snapshot.NodeName;
import io.unwedge.snapshot.Placement;
import io.unwedge.snapshot.Selector;
import io.unwedge.snapshot.Snapshot;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

class RoomTest {
    private final World world = new World();
    private final PodSketch bystander = world.pod("db").uses("db").runningOn("node1");

    private String lacking() {
        Snapshot seen = world.snapshot();
        return Room.lacking(seen, seen.node(new NodeName("node1")).orElseThrow(), World.DRIVER)
                .map(Object::toString)
                .orElse("");
    }

    @Test
    void aNodeAtItsLimitOfPodsGetsNone() {
        world.node("node1").allocatable(Map.of("pods", 2L));
        assertThat(lacking()).isEmpty();
        world.pod("other").runningOn("node1");
        assertThat(lacking()).contains("as many pods as it may");
    }

    @Test
    void aNodeWithoutAnAttachSlotFailsWithoutAPod() {
        world.disk("db").attachedTo("node1");
        limit(2);
        assertThat(lacking()).isEmpty();
        limit(1);
        assertThat(lacking()).contains("no attach slot left");
    }

    private void limit(int slots) {
        world.node("node1").attachLimit(slots);
    }

    @Test
    void onlyAnAntiAffinityThatMatchesTheCanaryKeepsItOff() {
        repel("app", "In", "db");
        assertThat(lacking()).isEmpty();
        repel("app", "NotIn", "db");
        assertThat(lacking()).contains("anti-affinity of pod shop/db");
    }

    @ParameterizedTest
    @ValueSource(
            strings = {
                "job-name",
                "batch.kubernetes.io/job-name",
                "controller-uid",
                "batch.kubernetes.io/controller-uid"
            })
    void theCanaryHasTheLabelsOfAJobsPod(String label) {
        repel(label, "Exists");
        assertThat(lacking()).contains("anti-affinity of pod shop/db");
    }

    private void repel(String label, String operator, String... values) {
        Selector others = new Selector(List.of(new Selector.Requirement(label, operator, List.of(values))));
        bystander.placement(new Placement(
                Selector.EVERYTHING,
                List.of(),
                List.of(),
                List.of(),
                List.of(new Placement.PodTerm(others, List.of(), null, "kubernetes.io/hostname")),
                List.of(),
                Placement.Demand.NONE));
    }

    @Test
    void podsThatWereNotReadAreNotTakenForNone() {
        world.unseen(Kind.POD);
        assertThat(lacking()).contains("could not be read");
    }
}
