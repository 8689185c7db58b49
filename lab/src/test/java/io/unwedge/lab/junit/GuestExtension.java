package io.unwedge.lab.junit;

import io.unwedge.lab.Lab;
import io.unwedge.lab.LabOptions;
import io.unwedge.lab.RunningLab;
import io.unwedge.lab.guest.Guest;
import io.unwedge.lab.host.Claim;
import io.unwedge.lab.host.Io;
import java.util.Optional;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;
import org.junit.jupiter.api.extension.ParameterContext;
import org.junit.jupiter.api.extension.ParameterResolver;

/**
 * Boots the guest once for all tests, and again after one that shut it down or failed. With LAB_REUSE it uses the running lab of that id instead,
 * and leaves a failure as it is, to be looked at.
 */
final class GuestExtension implements ParameterResolver, AfterEachCallback {
    private static final ExtensionContext.Namespace STORE = ExtensionContext.Namespace.create(GuestExtension.class);
    private static final String BORROWED = System.getenv().getOrDefault("LAB_REUSE", "");

    private static final class Held implements AutoCloseable {
        private final AutoCloseable owner;
        private final Guest guest;
        private Optional<String> installedIn = Optional.empty();

        Held() {
            Lab lab;
            if (BORROWED.isEmpty()) {
                // Stock timers, because an emulated kubelet is often too slow for the short ones.
                RunningLab running = new RunningLab(
                        Claim.anyId(),
                        new LabOptions(1, LabOptions.defaults().kubernetes(), LabOptions.Timers.STOCK, false));
                owner = running;
                lab = running.lab();
            } else {
                lab = Lab.connect(Integer.parseInt(BORROWED));
                owner = lab;
            }
            guest = Guest.of(lab);
        }

        Guest ready() {
            guest.start();
            if (!installedIn.equals(guest.host().boot())) {
                guest.install(Repository.productJar());
                installedIn = guest.host().boot();
            }
            return guest;
        }

        @Override
        public void close() throws Exception {
            owner.close();
        }
    }

    @Override
    public boolean supportsParameter(ParameterContext parameter, ExtensionContext context) {
        Class<?> type = parameter.getParameter().getType();
        return type == Guest.class || type == Unwedge.class;
    }

    @Override
    public Object resolveParameter(ParameterContext parameter, ExtensionContext context) {
        Guest guest = context.getRoot()
                .getStore(STORE)
                .getOrComputeIfAbsent(Held.class, unused -> new Held(), Held.class)
                .ready();
        return parameter.getParameter().getType() == Guest.class
                ? guest
                : context.getStore(STORE)
                        .getOrComputeIfAbsent(Unwedge.class, unused -> new Unwedge(guest.lab()), Unwedge.class);
    }

    @Override
    public void afterEach(ExtensionContext context) {
        Held held = context.getRoot().getStore(STORE).get(Held.class, Held.class);
        if (held == null) {
            return;
        }
        Guest guest = held.guest;
        if (context.getExecutionException().isPresent()) {
            if (!BORROWED.isEmpty()) {
                return;
            }
            Io.write(
                    guest.lab().folder().resolve("log/guest-journal.log"),
                    guest.host().run("journalctl", "--no-pager").out());
            LabExtension.keepLogs(guest.lab(), context);
            guest.host().powerOff();
        }
        guest.lab().faults().healAll();
        guest.clear();
    }
}
