package io.unwedge.mutation;

import static org.assertj.core.api.Assertions.assertThat;

import java.io.IOException;
import java.lang.reflect.Method;
import java.net.URISyntaxException;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.engine.JupiterTestEngine;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.platform.engine.DiscoverySelector;
import org.junit.platform.engine.TestExecutionResult;
import org.junit.platform.engine.discovery.DiscoverySelectors;
import org.junit.platform.launcher.Launcher;
import org.junit.platform.launcher.TestExecutionListener;
import org.junit.platform.launcher.TestIdentifier;
import org.junit.platform.launcher.core.LauncherConfig;
import org.junit.platform.launcher.core.LauncherDiscoveryRequestBuilder;
import org.junit.platform.launcher.core.LauncherFactory;

/** Disables each guard in turn, and expects that to be noticed. */
class GuardsTest {
    private static final int MOST_SCHEDULES = 20_000;

    /** These return a verdict only to ask for a look or to add evidence. */
    private static final List<String> NEVER_REFUSE = List.of(
            "Attachers.see",
            "ExclusiveAttach.see",
            "NodeRepairs.accounts",
            "ReleaseSilentMount.shutdown",
            "SnapshotCovers.tried");

    private final ClassLoader usual = Thread.currentThread().getContextClassLoader();
    private final Launcher launcher = LauncherFactory.create(LauncherConfig.builder()
            .enableTestEngineAutoRegistration(false)
            .addTestEngines(new JupiterTestEngine())
            .build());
    private final Map<String, Set<String>> testsThatHearItsNo = new HashMap<>();
    private SwitchedClasses classes;

    @BeforeEach
    void loadWithSwitches() throws IOException, URISyntaxException {
        classes = new SwitchedClasses();
        Thread.currentThread().setContextClassLoader(classes);
    }

    @AfterEach
    void restore() {
        Thread.currentThread().setContextClassLoader(usual);
        Switches.off = "";
        Switches.onNo = guard -> {};
    }

    /** The names of those that fail. */
    private List<String> run(DiscoverySelector tests) {
        List<String> failed = new ArrayList<>();
        launcher.execute(
                LauncherDiscoveryRequestBuilder.request().selectors(tests).build(), new TestExecutionListener() {
                    @Override
                    public void executionStarted(TestIdentifier test) {
                        Switches.onNo = guard -> testsThatHearItsNo
                                .computeIfAbsent(guard, absent -> new TreeSet<>())
                                .add(test.getUniqueId());
                    }

                    @Override
                    public void executionFinished(TestIdentifier test, TestExecutionResult result) {
                        if (result.getStatus() == TestExecutionResult.Status.FAILED) {
                            failed.add(test.getUniqueId()
                                    .replaceAll(".*\\[class:[\\w.]*\\.(\\w+)]/\\[[\\w-]+:(\\w+).*", "$1#$2"));
                        }
                    }
                });
        return failed;
    }

    @Test
    void withoutAnyOneGuardATestFails() {
        assertThat(run(DiscoverySelectors.selectPackage("io.unwedge.plan")))
                .as("the failures with every guard on")
                .isEmpty();
        assertThat(classes.guards).contains("Fenced.check", "Unmounted.check", "Cordoning.ensure");
        List<String> unnoticed = new ArrayList<>();
        for (String guard : classes.guards) {
            Switches.off = guard;
            List.copyOf(testsThatHearItsNo.getOrDefault(guard, Set.of())).stream()
                    .flatMap(test -> run(DiscoverySelectors.selectUniqueId(test)).stream())
                    .findFirst()
                    .ifPresentOrElse(test -> System.out.printf("%-36s %s%n", guard, test), () -> unnoticed.add(guard));
        }
        assertThat(unnoticed)
                .as("the guards that no test in io.unwedge.plan misses")
                .containsExactlyInAnyOrderElementsOf(NEVER_REFUSE);
    }

    /**
     * The simulation knows nothing of the guards, so this shows that each is needed, and that the model can break each promise.
     * Fenced.check is not among them: the model's operator never lies, and other guards notice a machine that starts again.
     */
    @Tag("soak")
    @ParameterizedTest
    @CsvSource({
        "Fenced.reported, 1",
        "NetworkFenceCovers.pod, 1",
        "Unmounted.once, 1",
        "KubeletIdle.check, 1",
        "KubeletMountRecord.check, 1",
        "NodeWatchProbe.prove, 1",
        "PodRemoval.within, 2",
        "Fenceable.now, 3",
        "Detached.check, 6",
        "Replaced.check, 6",
        "TornDown.check, 6"
    })
    void withoutAMainGuardAScheduleBreaksItsPromise(String guard, int promise) throws ReflectiveOperationException {
        Switches.off = guard;
        Method search = classes.loadClass("io.unwedge.simulation.Campaign")
                .getDeclaredMethod("firstBreach", int.class, long.class);
        search.setAccessible(true);
        Optional<?> breach = (Optional<?>) search.invoke(null, promise, MOST_SCHEDULES);
        // A guard is known only once its class has been loaded.
        assertThat(classes.guards).contains(guard);
        assertThat(breach).isPresent();
        System.out.printf("%-24s %s%n", guard, breach.orElseThrow());
    }
}
