package io.unwedge.lab.guest;

import static org.assertj.core.api.Assertions.assertThat;

import io.unwedge.lab.junit.GuestTest;
import io.unwedge.lab.junit.Outcome;
import io.unwedge.lab.junit.Unwedge;
import org.junit.jupiter.api.Test;

@GuestTest
class ShareGuestTest {
    /** The client gives up by itself after three echoes, which by default an emulated machine could not overtake. */
    @Test
    void aDeadSmbShareIsReleasedAndNoOldWriteLands(Guest guest, Unwedge unwedge) {
        assertReleased(Tenant.create(guest, Server.Kind.SMB, "echo_interval=600"), unwedge);
    }

    @Test
    void aDeadCephFileSystemIsReleasedAndNoOldWriteLands(Guest guest, Unwedge unwedge) {
        assertReleased(Tenant.create(guest, Server.Kind.CEPHFS), unwedge);
    }

    @Test
    void aHardSmbMountIsLeftAloneAndItsWriteSurvives(Guest guest, Unwedge unwedge) {
        Tenant tenant = Tenant.create(guest, Server.Kind.SMB, "hard");
        tenant.awaitWrite();
        tenant.server().silence();
        tenant.awaitBlocked();
        tenant.stop();

        Outcome refused =
                new Remote(guest, unwedge).once(tenant).fix(tenant, "lossy").expect(3);

        Remote.assertConfirmed(refused, "unmount-hung");
        assertThat(refused.out()).contains("the mount option hard", "bring the server back", "--node-is-off");
        tenant.assertEndsOnceTheServerIsBack();
    }

    @Test
    void anSmbConnectionIsNotTakenFromAnotherShare(Guest guest, Unwedge unwedge) {
        Tenant tenant = Tenant.create(guest, Server.Kind.SMB);
        Tenant neighbour = Tenant.create(guest, Server.Kind.SMB);
        tenant.awaitWrite();
        neighbour.awaitWrite();
        tenant.server().silence();
        tenant.awaitBlocked();
        tenant.stop();

        assertThat(new Remote(guest, unwedge)
                        .once(tenant)
                        .fix(tenant, "lossy")
                        .expect(3)
                        .out())
                .contains("shares its connection with //" + tenant.server().address() + "/" + neighbour.volume());

        assertThat(neighbour.isBlocked()).as("its write still waits").isTrue();
        // The kernel gives the connection up three minutes into the silence, and that frees the pod too.
        tenant.awaitGone();
    }

    @Test
    void aHungMetadataServerIsNotTakenForAHungDriver(Guest guest, Unwedge unwedge) {
        Tenant tenant = Tenant.create(guest, Server.Kind.CEPHFS);
        tenant.awaitWrite();
        tenant.server().signal("metadata", "STOP");
        tenant.awaitBlocked();
        tenant.stop();

        Outcome refused =
                new Remote(guest, unwedge).once(tenant).fix(tenant, "lossy").expect(3);

        tenant.server().signal("metadata", "CONT");
        assertThat(refused.causes()).containsExactly("unmount-hung");
        assertThat(refused.out()).contains("ceph health detail").doesNotContain("restart the driver");
        tenant.awaitGone();
        tenant.assertCanaryIntact();
    }

    private static void assertReleased(Tenant tenant, Unwedge unwedge) {
        tenant.awaitWrite();
        tenant.server().silence();
        tenant.awaitBlocked();
        String stored = tenant.server().checksum(tenant.volume());
        assertThat(tenant.hasQueuedData()).as("a write waits in the socket").isTrue();
        tenant.stop();

        new Remote(tenant.guest(), unwedge).release(tenant);

        assertThat(tenant.guest().on("ls /sys/class/bdi")).doesNotContain("cifs", "ceph");
        tenant.assertNothingLands(stored);
    }
}
