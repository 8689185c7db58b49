package io.unwedge.node.system;

import static org.assertj.core.api.Assertions.assertThat;

import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.condition.EnabledOnOs;
import org.junit.jupiter.api.condition.OS;

@EnabledOnOs(OS.LINUX)
class ChildProgramsTest {
    private final Programs programs =
            new ChildPrograms(Map.of("echo", List.of("false"), "not-on-this-host", List.of("echo", "lent")));

    @Test
    void takesALentProgramOnlyWhereTheHostHasNone() throws Exception {
        assertThat(run("echo")).isEqualTo(new Programs.Ended(0, "word"));
        assertThat(run("not-on-this-host")).isEqualTo(new Programs.Ended(0, "lent word"));
        assertThat(run("nor-lent").status()).isEqualTo(127);
    }

    private Programs.Ended run(String program) throws Exception {
        return programs.start(List.of(program, "word")).end().get();
    }
}
