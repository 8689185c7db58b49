package io.unwedge.lab.host;

import static org.assertj.core.api.Assertions.assertThat;

import java.nio.file.Path;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class MachineTest {
    @TempDir
    Path cgroups;

    @Test
    void cgroupV1Serves() {
        Io.folder(cgroups.resolve("freezer"));

        assertThat(Machine.obstacleIn(cgroups)).isEmpty();
    }

    @Test
    void theRootOfCgroupV2ServesThoughItHoldsProcesses() {
        Io.write(cgroups.resolve("cgroup.subtree_control"), "");
        Io.write(cgroups.resolve("cgroup.procs"), "2\n");

        assertThat(Machine.obstacleIn(cgroups)).isEmpty();
    }

    @Test
    void aContainersRootServesOnlyWithoutProcesses() {
        Io.write(cgroups.resolve("cgroup.subtree_control"), "");
        Io.write(cgroups.resolve("cgroup.type"), "domain\n");
        Io.write(cgroups.resolve("cgroup.procs"), "");
        assertThat(Machine.obstacleIn(cgroups)).isEmpty();

        Io.write(cgroups.resolve("cgroup.procs"), "1\n");
        assertThat(Machine.obstacleIn(cgroups).orElseThrow()).contains("--cgroupns=host");
    }

    @Test
    void noCgroupsAreAnObstacle() {
        assertThat(Machine.obstacleIn(cgroups).orElseThrow()).contains("not mounted");
    }
}
