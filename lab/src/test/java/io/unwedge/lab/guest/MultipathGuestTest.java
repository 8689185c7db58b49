package io.unwedge.lab.guest;

import static io.unwedge.lab.guest.Inside.filesystemOf;
import static org.assertj.core.api.Assertions.assertThat;

import io.unwedge.lab.junit.GuestTest;
import io.unwedge.lab.junit.Unwedge;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

@GuestTest
class MultipathGuestTest {
    @Test
    void oneLostPathIsNoDeadMountAndWithBothLostItIsReleased(Guest guest, Unwedge unwedge) {
        Inside inside = new Inside(guest);
        Tenant tenant = Tenant.create(guest, Server.Kind.MULTIPATH);
        tenant.awaitWrite();
        String map = guest.on("dmsetup ls --target multipath | cut -f1");

        relyOnSecondPath(guest, map);
        tenant.server().loseSecondPath();
        tenant.awaitBlocked();
        JsonNode failingOver = filesystemOf(tenant, inside.inspect());
        assertThat(failingOver.path("health").asString()).as("%s", failingOver).isEqualToIgnoringCase("unknown");
        assertThat(failingOver.path("detail").asString()).contains("may yet take over");

        tenant.assertWroteThroughout();
        assertThat(guest.on("dmsetup status " + map)).containsOnlyOnce(" F ");
        JsonNode spared = inside.run(tenant.release()).expect(0).json();
        assertThat(spared.path("reason").asString()).contains("nothing was forced");

        tenant.server().silence();
        tenant.awaitBlocked();
        String stored = tenant.server().checksum(tenant.volume());
        tenant.stop();

        new Remote(guest, unwedge).release(tenant);

        assertThat(guest.on("ls /sys/block | grep -E '^(sd|dm)'; true")).isEmpty();
        tenant.server().restoreSecondPath();
        tenant.assertNothingLands(stored);
        tenant.workload().scale(1);
        tenant.awaitWrite();
        assertThat(guest.on("dmsetup table " + map)).contains("queue_if_no_path");
    }

    /** Makes it the path in use, and one that is waited for longer than multipathd's five seconds, so that an inspection fits in. */
    private static void relyOnSecondPath(Guest guest, String map) {
        guest.on("""
                set -e
                disk=/sys/block/$(basename $(readlink /dev/disk/by-path/ip-%s*))
                echo 70 | tee $disk/device/../../iscsi_session/*/recovery_tmo
                group=$(dmsetup table %s | sed "s/ $(cat $disk/dev) .*//" | grep -o service-time | wc -l)
                multipathd switch map %2$s group $group
                """.formatted(Server.SECOND_PATH, map));
    }
}
