package io.unwedge.lab.guest;

import static org.assertj.core.api.Assertions.assertThat;

import io.unwedge.lab.junit.GuestTest;
import io.unwedge.lab.junit.Outcome;
import io.unwedge.lab.junit.Unwedge;
import org.junit.jupiter.api.Test;
import tools.jackson.databind.JsonNode;

@GuestTest
class RawGuestTest {
    @Test
    void aDeadRawDeviceIsNamedAndLeftAloneAndItsWriteSurvives(Guest guest, Unwedge unwedge) {
        Tenant tenant = Tenant.create(guest, Server.Kind.RAW);
        tenant.awaitWrite();
        tenant.server().silence();
        tenant.awaitBlocked();
        tenant.stop();

        Outcome refused =
                new Remote(guest, unwedge).once(tenant).fix(tenant, "lossy").expect(3);

        Remote.assertConfirmed(refused, "unmount-hung");
        assertThat(refused.out())
                .contains("raw device /dev/sd", tenant.server().address(), "bring the storage back", "--node-is-off");
        JsonNode refusal = new Inside(guest).run(tenant.release()).expect(3).json();
        assertThat(refusal.path("reason").asString()).contains("cannot be cut off");
        assertThat(refusal.path("steps")).isEmpty();
        tenant.assertEndsOnceTheServerIsBack();
    }

    @Test
    void poweringTheNodeOffIsTheOtherWayOut(Guest guest, Unwedge unwedge) {
        Tenant tenant = Tenant.create(guest, Server.Kind.RAW);
        tenant.awaitWrite();
        tenant.server().silence();
        tenant.awaitBlocked();
        String stored = tenant.server().checksum(tenant.volume());
        tenant.stop();

        guest.host().powerOff();
        guest.await("the guest to be missed", () -> !guest.lab().isReady(Guest.NODE));
        unwedge.run("fix", "node/" + Guest.NODE, "--yes", "--stuck-after", "5s", "--node-is-off", Guest.NODE)
                .expect(0);

        assertThat(tenant.workload().pods()).isEmpty();
        tenant.server().bringBack();
        assertThat(tenant.server().checksum(tenant.volume())).isEqualTo(stored);
    }
}
