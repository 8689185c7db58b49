package io.unwedge.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class InterruptionTest {
    private final List<String> happened = new CopyOnWriteArrayList<>();

    @Test
    void beforeAnyWriteItLeavesTheNodesAtOnceAndNoWriteMayBegin() {
        try (Interruption interruption = new Interruption(() -> happened.add("left"))) {
            interruption.interrupt();

            assertThat(happened).containsExactly("left");
            assertThatThrownBy(() -> interruption.arm(() -> {})).hasMessageContaining("nothing was changed");
        }
        assertThat(happened).containsExactly("left");
    }

    @Test
    void aRepairInFlightKeepsItsCopy() throws InterruptedException {
        Thread ctrlC;
        try (Interruption interruption = new Interruption(() -> happened.add("left"))) {
            interruption.arm(() -> happened.add("told"));
            ctrlC = new Thread(interruption::interrupt);
            ctrlC.start();
            interruption.pause(Duration.ofMinutes(1));
            happened.add("repaired");
        }
        ctrlC.join();

        assertThat(happened).containsExactly("told", "repaired", "left");
    }
}
