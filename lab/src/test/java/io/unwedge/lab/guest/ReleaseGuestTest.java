package io.unwedge.lab.guest;

import static io.unwedge.lab.guest.Remote.assertConfirmed;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.unwedge.lab.Workload;
import io.unwedge.lab.junit.GuestTest;
import io.unwedge.lab.junit.Outcome;
import io.unwedge.lab.junit.Unwedge;
import io.unwedge.lab.proxy.ApiProxy;
import io.unwedge.lab.proxy.Request;
import java.util.List;
import org.junit.jupiter.api.MethodOrderer;
import org.junit.jupiter.api.Order;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestMethodOrder;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

@GuestTest
@TestMethodOrder(MethodOrderer.OrderAnnotation.class)
class ReleaseGuestTest {
    private static final String HUNG = "unmount-hung";

    @ParameterizedTest(name = "{0} {1}")
    @CsvSource({"NFS, vers=4.2", "NFS, 'vers=3,nolock'", "ISCSI, rw"})
    void aDeadMountIsReleasedAndNoOldWriteLands(Server.Kind kind, String mountOptions, Guest guest, Unwedge unwedge) {
        Tenant tenant = Tenant.create(guest, kind, mountOptions);
        Tenant neighbour = Tenant.create(guest, kind, mountOptions);
        tenant.awaitWrite();
        neighbour.awaitWrite();
        tenant.server().silence();
        tenant.awaitBlocked();
        String stored = tenant.server().checksum(tenant.volume());
        if (kind == Server.Kind.NFS) {
            assertThat(tenant.hasQueuedData()).as("a write waits in the socket").isTrue();
        }
        tenant.stop();

        new Remote(guest, unwedge).release(tenant);

        assertThat(superblocks(guest)).as("the neighbour's alone").hasSize(1);
        tenant.assertNothingLands(stored);
        neighbour.assertWroteThroughout();
        neighbour.assertCanaryIntact();
    }

    /** Without its pings, and before a command times out, a session stays logged in and its socket keeps the write. */
    @Test
    void anIscsiWriteThatIsStillInTheSocketDoesNotLand(Guest guest, Unwedge unwedge) {
        guest.on("echo 'node.conn[0].timeo.noop_out_interval = 0' >>/etc/iscsi/iscsid.conf");
        Tenant tenant = Tenant.create(guest, Server.Kind.ISCSI);
        tenant.awaitWrite();
        guest.on("sed -i /noop_out_interval/d /etc/iscsi/iscsid.conf");
        tenant.server().silence();
        tenant.awaitBlocked();
        String stored = tenant.server().checksum(tenant.volume());
        assertThat(tenant.hasQueuedData()).as("a write waits in the socket").isTrue();
        tenant.stop();

        new Remote(guest, unwedge).release(tenant);

        tenant.assertNothingLands(stored);
    }

    /** With nothing to flush the pod goes by itself, and the last unmount hangs after it has left the mount table. */
    @ParameterizedTest
    @CsvSource({"ISCSI", "MULTIPATH"})
    void anIscsiDiskWhoseUnstageHangsIsReleased(Server.Kind kind, Guest guest, Unwedge unwedge) {
        Tenant tenant = Tenant.idle(guest, kind);
        guest.await(tenant.workload() + " to run", tenant.workload()::isRunning);
        guest.on("sync");
        tenant.server().silence();
        String stored = tenant.server().checksum(tenant.volume());
        tenant.stop();
        tenant.awaitGone();
        guest.await(
                "the unmount to hang",
                () -> guest.host().run("pgrep", "-x", "-r", "D", "umount").status() == 0);
        // It may wait for a cache flush, which the kernel does not count as in flight, so only the sessions tell.
        guest.await(
                "the sessions to fail",
                () -> !guest.on("cat /sys/class/iscsi_session/*/state").contains("LOGGED_IN"));
        new Inside(guest).run("node", "reboot-check").expect(1);

        Outcome fixed = new Remote(guest, unwedge).run("fix", "pv/" + tenant.volume(), "--yes", "--allow", "lossy");

        assertConfirmed(fixed.expect(0), HUNG);
        assertThat(guest.on("pgrep -x umount; ls /sys/block | grep -E '^(sd|dm)'; true"))
                .isEmpty();
        assertThat(guest.lab().node(Guest.NODE).getStatus().getVolumesInUse()).isEmpty();
        tenant.assertNothingLands(stored);
    }

    @Test
    void nothingIsForcedOnASharerNorOnceTheServerIsBack(Guest guest, Unwedge unwedge) {
        Tenant tenant = Tenant.create(guest, Server.Kind.NFS);
        Workload sharer = tenant.addIdleSharer();
        tenant.awaitWrite();
        tenant.server().silence();
        tenant.awaitBlocked();
        String stored = tenant.ledger();
        tenant.stop();

        assertThat(new Remote(guest, unwedge)
                        .once(tenant)
                        .fix(tenant, "lossy")
                        .expect(3)
                        .out())
                .contains(sharer.podName() + ", which shares it");
        assertThat(sharer.isRunning()).isTrue();
        assertThat(tenant.isBlocked()).as("its write still waits").isTrue();

        sharer.scale(0);
        guest.await(sharer + " to be deleted", () -> sharer.pods().stream().allMatch(Pod::isMarkedForDeletion));
        // The first write is the lock, which follows the approval of the plan.
        Unwedge overtaken = unwedge.through(new ApiProxy.Interceptor() {
            @Override
            public boolean admit(Request request) {
                if (request.isWrite()) {
                    tenant.server().bringBack();
                    guest.await("the write to return", () -> !tenant.isBlocked());
                }
                return true;
            }
        });
        assertThat(new Remote(guest, overtaken).fix(tenant, "lossy").expect(0).out())
                .contains("so nothing was forced");

        assertThat(tenant.workload().pods()).isEmpty();
        assertThat(tenant.ledger()).startsWith(stored);
        tenant.assertCanaryIntact();
    }

    @Test
    @Order(Integer.MAX_VALUE) // spares a boot
    void aNodeThatHadDeadMountsShutsDownCleanly(Guest guest, Unwedge unwedge) {
        List<Tenant> both = List.of(Tenant.create(guest, Server.Kind.NFS), Tenant.create(guest, Server.Kind.ISCSI));
        both.forEach(Tenant::awaitWrite);
        both.forEach(tenant -> tenant.server().silence());
        both.forEach(Tenant::awaitBlocked);
        both.forEach(Tenant::stop);
        assertThat(new Inside(guest).run("node", "reboot-check").expect(1).out())
                .contains(both.stream().map(tenant -> tenant.server().address()).toList());

        new Remote(guest, unwedge)
                .once(both.get(1))
                .run("fix", "node/" + Guest.NODE, "--yes", "--allow", "lossy")
                .expect(0);

        guest.on("unwedge node reboot-check --probe-timeout 1m"); // as a process of its own, for once
        assertThat(guest.shutDown())
                .contains("reboot: Power down")
                .doesNotContain("Failed unmounting", "Waiting for process", "timed out", "not responding");
        both.forEach(Tenant::assertCanaryIntact);
    }

    /** Those of NFS and of iSCSI disks, straight from the kernel. */
    private static List<String> superblocks(Guest guest) {
        return guest.on("tail -n +2 /proc/fs/nfsfs/volumes; ls /sys/fs/ext4 | grep ^sd; true")
                .lines()
                .toList();
    }
}
