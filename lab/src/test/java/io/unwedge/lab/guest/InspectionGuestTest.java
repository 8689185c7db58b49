package io.unwedge.lab.guest;

import static io.unwedge.lab.guest.Inside.filesystemOf;
import static io.unwedge.lab.guest.Inside.only;
import static io.unwedge.lab.guest.Inside.texts;
import static org.assertj.core.api.Assertions.assertThat;

import io.unwedge.lab.junit.GuestTest;
import java.util.List;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

@GuestTest
class InspectionGuestTest {
    @Test
    void seesARealNodeAndItsSilentServersAndForcesNothingOnceTheyAreBack(Guest guest) {
        Inside unwedge = new Inside(guest);
        Tenant nfs = Tenant.create(guest, Server.Kind.NFS);
        Tenant iscsi = Tenant.create(guest, Server.Kind.ISCSI);
        List<Tenant> both = List.of(nfs, iscsi);
        both.forEach(Tenant::awaitWrite);

        JsonNode healthy = unwedge.inspect();
        assertThat(healthy.path("unseen")).isEmpty();
        assertThat(healthy.at("/machine/name").asString()).isEqualTo(Guest.NODE);
        assertThat(healthy.at("/machine/sharedKernel").asBoolean()).isFalse();
        assertThat(healthy.at("/kubelet/root").asString()).isEqualTo("/var/lib/kubelet");
        assertThat(texts(healthy.at("/kubelet/services")))
                .singleElement()
                .asString()
                .matches("kubelet(\\.service)?");
        assertThat(texts(healthy.path("kubeletLog")))
                .anyMatch(line -> line.contains("MountVolume.SetUp succeeded") && line.contains(iscsi.volume()));
        assertThat(texts(healthy.path("kernelLog"))).anyMatch(line -> line.contains("EXT4-fs (sd"));
        assertThat(texts(healthy.path("missingHelpers"))).isEmpty();
        assertThat(guest.on("stat -f -c %T /sys/fs/cgroup")).isEqualTo("cgroup2fs");
        for (Tenant tenant : both) {
            JsonNode filesystem = filesystemOf(tenant, healthy);
            assertThat(filesystem.path("health").asString()).isEqualToIgnoringCase("answers");
            assertThat(texts(filesystem.path("pods"))).containsExactly(tenant.uid());
            assertThat(filesystem.path("holders"))
                    .isNotEmpty()
                    .allMatch(holder -> holder.at("/process/pod").asString("").equals(tenant.uid()));
        }
        unwedge.run("node", "reboot-check").expect(0);

        both.forEach(tenant -> tenant.server().silence());
        both.forEach(Tenant::awaitBlocked);
        guest.await(
                "the session to fail",
                () -> guest.on("cat /sys/class/iscsi_session/*/state").equals("FAILED"));
        JsonNode dead = unwedge.inspect();
        assertThat(dead.path("unseen")).isEmpty();
        for (Tenant tenant : both) {
            JsonNode filesystem = filesystemOf(tenant, dead);
            assertThat(filesystem.path("health").asString()).isEqualToIgnoringCase("silent");
            assertThat(filesystem.path("backend").asString())
                    .isEqualToIgnoringCase(tenant.server().kind().name());
            assertThat(filesystem.path("server").asString())
                    .startsWith(tenant.server().address());
            assertThat(dead.path("blocked"))
                    .anyMatch(blocked -> blocked.at("/process/pod").asString("").equals(tenant.uid())
                            && blocked.path("device").equals(filesystem.path("device")));
        }
        JsonNode session = only(dead.path("iscsiSessions"), "target", "iqn.2026-01.invalid.lab:" + iscsi.volume());
        assertThat(session.path("state").asString()).isEqualTo("FAILED");
        assertThat(session.path("portal").asString()).isEqualTo(iscsi.server().address() + ":3260");
        assertThat(session.path("disks")).hasSize(1);
        assertThat(unwedge.run("node", "reboot-check").expect(1).out())
                .contains(nfs.server().address(), iscsi.server().address());
        assertThat(guest.host().run("pgrep", "-cx", "stat").out().strip())
                .as("probes left behind by two runs")
                .isIn("0", "1");

        both.forEach(tenant -> tenant.server().bringBack());
        for (Tenant tenant : both) {
            tenant.awaitWrite();
            JsonNode result = unwedge.run(tenant.release()).expect(0).json();
            assertThat(result.path("reason").asString()).contains("nothing was forced");
            assertThat(result.path("steps")).isEmpty();
            tenant.assertWroteThroughout();
            tenant.assertCanaryIntact();
        }
    }
}
