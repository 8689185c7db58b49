package io.unwedge.lab.guest;

import static org.assertj.core.api.Assertions.assertThat;

import io.unwedge.lab.junit.Outcome;
import io.unwedge.lab.junit.Unwedge;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** The product as a person would run it from outside, reaching the guest with {@code --node-exec}. */
record Remote(Guest guest, Unwedge unwedge) {
    /** Waits until the API alone shows something stuck, which spares the emulator an inspection for each look. */
    Remote once(Tenant stuck) {
        guest.await(
                stuck.workload() + " to count as stuck",
                () -> unwedge.run("-n", stuck.namespace(), "--stuck-after", "5s")
                                .status()
                        == 1);
        return this;
    }

    Outcome run(String... arguments) {
        return unwedge.run(Stream.concat(
                        Stream.of(arguments),
                        Stream.of("--stuck-after", "5s", "--node-exec", guest.nodeExec(), "-o", "json"))
                .toArray(String[]::new));
    }

    Outcome fix(Tenant tenant, String risk) {
        return run("fix", "-n", tenant.namespace(), "--yes", "--allow", risk);
    }

    /** Of a stopped tenant whose server is silent. */
    void release(Tenant tenant) {
        Outcome fixed = once(tenant).fix(tenant, "lossy").expect(0);
        assertConfirmed(fixed, "unmount-hung");
        assertThat(fixed.out()).contains("its superblock is gone");
        assertThat(tenant.workload().pods()).isEmpty();
    }

    static void assertConfirmed(Outcome outcome, String cause) {
        JsonNode finding = outcome.finding(cause);
        assertThat(finding.path("confidence").asString()).as("%s", finding).isEqualTo("confirmed");
        assertThat(Inside.texts(finding.path("nodes"))).containsExactly(Guest.NODE);
    }
}
