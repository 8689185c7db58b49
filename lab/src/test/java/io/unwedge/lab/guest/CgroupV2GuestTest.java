package io.unwedge.lab.guest;

import static org.assertj.core.api.Assertions.assertThat;

import io.unwedge.lab.Lab;
import io.unwedge.lab.junit.ClusterTest;
import io.unwedge.lab.junit.LabSetup;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.parallel.Isolated;

/** A whole lab inside the guest, which has systemd and cgroup v2 whatever this machine has. The outer lab only lends its network. */
@Tag("guest")
@ClusterTest
@LabSetup(nodes = 1)
@Isolated("a second emulator would starve the first, whose clock is real")
class CgroupV2GuestTest {
    private static final String HOSTS = "$LAB/bin/hosts ";
    private static final String LOGGED = "cat $LAB/hosts/node2/var/log/pods/*/*/*.log | wc -l";

    @Test
    void aDeadNodeIsFailedOverOnALabInsideTheGuest(Lab outer) {
        outer.host("node1").powerOff();
        InnerLab guest = new InnerLab(outer);
        guest.boot();
        assertThat(guest.text("stat -f -c %T /sys/fs/cgroup")).isEqualTo("cgroup2fs");
        guest.text("lab up --nodes 2 --timers stock");

        guest.text("lab incident node-down");
        assertThat(guest.text("cat /sys/fs/cgroup/unwedge0-node1/cgroup.events"))
                .contains("populated 0");
        assertThat(guest.text("unwedge fix -A --yes --stuck-after 5s --node-is-off node1"))
                .contains("node-down-holding-volume", "Done and verified");

        assertThat(guest.text("kubectl get pods -A --field-selector status.phase=Running"
                        + " -o jsonpath='{.items[*].spec.nodeName}'"))
                .isEqualTo("node2 node2");
        awaitWrite(guest);
        guest.text(HOSTS + "freeze node2 && " + HOSTS + "is-frozen node2");
        assertThat(guest.text("sleep 5; " + LOGGED)).isEqualTo(guest.text("sleep 5; " + LOGGED));
        guest.text(HOSTS + "thaw node2 && ! " + HOSTS + "is-frozen node2");
        awaitWrite(guest);

        guest.text(HOSTS + "power-on node1 && kubectl wait --for condition=Ready --timeout 5m node/node1");
        assertThat(guest.text(HOSTS + "on node1 find /sys/fs/cgroup -path '*/k8s.io/*'"))
                .as("the cgroups of its old containers")
                .isEmpty();
        assertThat(guest.text("lab check")).matches("[1-9]\\d* writes acknowledged, 0 lost, 0 violations");

        guest.text("lab down");
        assertThat(guest.text("ls /sys/fs/cgroup /run/netns; losetup")).doesNotContain("unwedge");
    }

    private static void awaitWrite(InnerLab guest) {
        guest.text("before=$(%1$s); for try in $(seq 120); do sleep 1; [ $(%1$s) = $before ] || exit 0; done; exit 1"
                .formatted(LOGGED));
    }
}
