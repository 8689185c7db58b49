package io.unwedge.node.repair;

import io.unwedge.host.Hazards;
import io.unwedge.host.HostProcess;
import io.unwedge.host.InspectedKubelet;
import io.unwedge.host.Inspection;
import io.unwedge.host.Repair;
import io.unwedge.host.RepairResult;
import io.unwedge.host.RepairResult.Outcome;
import io.unwedge.node.inspect.Inspector;
import io.unwedge.node.system.Host;
import io.unwedge.node.system.KubeletFinder;
import io.unwedge.node.system.Processes;
import io.unwedge.node.system.Programs;
import io.unwedge.process.Deadline;
import io.unwedge.snapshot.UserError;
import io.unwedge.text.Durations;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;

/** Restarts the kubelet through systemd, or by a signal where a supervisor starts it again. */
public record KubeletRestart(Host host, RepairSteps steps) {
    private static final Pattern UNIT = Pattern.compile("[A-Za-z0-9][A-Za-z0-9_.@-]*");
    private static final Duration GRACE = Duration.ofSeconds(20);
    private static final String IN_ORDER =
            "for unit; do systemctl restart \"$unit\" && systemctl is-active --quiet \"$unit\" || exit 1; done";

    public RepairResult run(Repair.RestartKubelet request, Inspector inspector) throws IOException {
        InspectedKubelet kubelet = inspector.scan.found.kubelet();
        Inspection seen = inspector.finish();
        HostProcess old = kubelet.process();
        if (old != null && !request.instance().isEmpty() && !request.instance().equals(kubelet.instance())) {
            return steps.result(
                    Outcome.NOTHING_TO_DO,
                    "the kubelet has already been restarted, and its process is now " + kubelet.instance());
        }
        List<String> hazards = Hazards.ofRestart(seen);
        if (!hazards.isEmpty()) {
            return steps.stopped(String.join("; ", hazards));
        }
        Deadline deadline = host.deadlineIn(host.patience());
        if (!kubelet.services().isEmpty()) {
            steps.take(
                    "restart " + String.join(", then ", kubelet.services()), () -> throughSystemd(kubelet.services()));
        } else if (old == null) {
            if (request.instance().isEmpty()) {
                return steps.stopped(
                        "no kubelet is running, and no service is known that would start one; name it with --service");
            }
            steps.note("wait for the supervisor to start the kubelet");
        } else if (host.has("/run/systemd/system")
                || kubelet.controlPlane()
                || !old.name().equals("kubelet")
                || old.pid() == 1) {
            return steps.stopped("nothing shows that " + old.describe()
                    + " would be started again; name its systemd unit with --service");
        } else {
            steps.take("end " + old.describe() + ", for its supervisor to start it again", () -> end(old));
        }
        if (steps.dryRun) {
            return steps.finished("", "");
        }
        return deadline.poll(() -> successor(kubelet).isPresent())
                ? steps.result(
                        Outcome.DONE,
                        "the kubelet was restarted, and its process is now "
                                + successor(kubelet).orElse("gone again"))
                : steps.unverified("no new kubelet was running after " + Durations.write(host.patience()));
    }

    /**
     * As a unit of its own, which outlives this process: where the kubelet carries the API server or the runtime, the restart cuts the
     * connection that asked for it. Its fixed name also keeps a repeat from starting a second restart.
     */
    private void throughSystemd(List<String> services) throws IOException {
        if (!services.stream().allMatch(unit -> UNIT.matcher(unit).matches())) {
            throw new UserError(services + " are not names of systemd units");
        }
        List<String> command =
                new ArrayList<>(List.of("systemd-run", "--quiet", "--collect", "--unit=unwedge-restart"));
        // Bottlerocket has one unit and no shell. systemd expands $NAME in a command line, and turns $$ into $.
        command.addAll(
                services.size() == 1
                        ? List.of("systemctl", "restart")
                        : List.of("/bin/sh", "-c", IN_ORDER.replace("$", "$$"), "restart"));
        command.addAll(services);
        Optional<Programs.Ended> ended = host.run(command, GRACE);
        if (ended.isPresent() && !ended.get().ok() && !ended.get().output().contains("already")) {
            throw new IOException("systemd-run failed: " + ended.get().output());
        }
    }

    private void end(HostProcess old) {
        for (boolean force : List.of(false, true)) {
            if (Processes.alive(host, old)) {
                host.programs().signal(old.pid(), force);
                host.deadlineIn(GRACE.compareTo(host.patience()) < 0 ? GRACE : host.patience())
                        .poll(() -> !Processes.alive(host, old));
            }
        }
    }

    private Optional<String> successor(InspectedKubelet old) {
        String now = KubeletFinder.find(host).kubelet().instance();
        return Optional.of(now).filter(instance -> !instance.isEmpty() && !instance.equals(old.instance()));
    }
}
