package io.unwedge.simulation;

import static org.assertj.core.api.Assertions.assertThat;

import io.unwedge.simulation.promise.Allowance;
import io.unwedge.simulation.promise.DeadEnd;
import io.unwedge.simulation.promise.Exemption;
import io.unwedge.simulation.promise.Scorecard;
import java.util.ArrayList;
import java.util.EnumSet;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Function;
import java.util.function.ToIntFunction;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** Plays a range of seeds, and keeps the tally. */
final class Campaign {
    /** In how many of a million schedules a machine may need a reboot that the workload itself does not force. */
    private static final int REBOOTS_PER_MILLION = 25_000;

    final Set<Fault> faults = EnumSet.noneOf(Fault.class);
    final Set<String> verbs = new TreeSet<>();

    /** The seeds of the schedules that break each rule, need each allowance, or need a reboot. */
    private final Map<String, Seeds> broken = new TreeMap<>();

    private final Map<Allowance, Seeds> allowed = new HashMap<>();
    private final Seeds reboots = new Seeds();
    private final Seeds failed = new Seeds();
    private final ToIntFunction<Allowance> perMillion;
    private long schedules;

    Campaign() {
        this(Allowance::perMillion);
    }

    /** @param perMillion the largest share of each allowance */
    Campaign(ToIntFunction<Allowance> perMillion) {
        this.perMillion = perMillion;
    }

    private static final class Seeds {
        private final TreeSet<Long> first = new TreeSet<>();
        private long count;

        void add(long seed) {
            count++;
            first.add(seed);
            if (first.size() > 50) {
                first.pollLast();
            }
        }
    }

    static Campaign of(LongStream seeds) {
        Campaign campaign = new Campaign();
        seeds.forEach(seed -> campaign.add(new Schedule(seed, null).play()));
        return campaign;
    }

    /** The first of these many schedules that breaks this promise. */
    static Optional<String> firstBreach(int promise, long schedules) {
        return LongStream.range(0, schedules)
                .mapToObj(seed -> new Schedule(seed, null)
                        .play().breaches().stream()
                                .filter(breach -> breach.text().startsWith("promise " + promise))
                                .map(breach -> "seed " + seed + ": " + breach.text())
                                .findFirst())
                .flatMap(Optional::stream)
                .findFirst();
    }

    static String trace(long seed) {
        return trace(seed, Schedule::play);
    }

    static String trace(long seed, Function<Schedule, Schedule.Result> play) {
        List<String> trace = new ArrayList<>();
        String ending = play.apply(new Schedule(seed, trace)).breaches().stream()
                .map(Scorecard.Breach::text)
                .findFirst()
                .orElse("the promises were kept");
        return String.join("\n", trace) + "\nseed " + seed + ": " + ending;
    }

    synchronized void add(Schedule.Result result) {
        schedules++;
        result.breaches()
                .forEach(breach -> broken.computeIfAbsent(breach.rule(), rule -> new Seeds())
                        .add(result.seed()));
        result.allowances()
                .forEach(allowance -> allowed.computeIfAbsent(allowance, unused -> new Seeds())
                        .add(result.seed()));
        if (!result.breaches().isEmpty()) {
            failed.add(result.seed());
        }
        if (result.allowances().stream()
                .anyMatch(allowance -> allowance instanceof DeadEnd deadEnd && !deadEnd.pinsThePod())) {
            reboots.add(result.seed());
        }
        faults.addAll(result.faults());
        verbs.addAll(result.verbs());
    }

    private record Share(String name, Seeds seeds, int perMillion) {}

    private List<Share> shares() {
        return Stream.concat(
                        Stream.<Allowance>concat(Stream.of(Exemption.values()), Stream.of(DeadEnd.values()))
                                .map(allowance -> new Share(
                                        allowance.name(),
                                        allowed.getOrDefault(allowance, new Seeds()),
                                        perMillion.applyAsInt(allowance))),
                        Stream.of(new Share("needs a reboot", reboots, REBOOTS_PER_MILLION)))
                .toList();
    }

    /** Rounded up, so that a short campaign may meet a rare case once. */
    private long limit(Share share) {
        return (schedules * share.perMillion() + 999_999) / 1_000_000;
    }

    String report() {
        StringBuilder text = new StringBuilder(schedules + " schedules: " + failed.count + " failed\n");
        broken.forEach((rule, seeds) -> text.append(String.format(
                Locale.ROOT, "  %7d  %s; seeds %s%n", seeds.count, rule.replace("%s", "_"), seeds.first)));
        for (Share share : shares()) {
            text.append(String.format(
                    Locale.ROOT,
                    "  %-28s %7d  %7.3f%%  at most %.3f%%  %s%n",
                    share.name(),
                    share.seeds().count,
                    100.0 * share.seeds().count / schedules,
                    share.perMillion() / 10_000.0,
                    share.seeds().first.stream().limit(5).toList()));
        }
        return text.toString();
    }

    /** For a campaign too short to measure shares. */
    void assertNoneFailed() {
        assertNoneFailed("SimulationTest", Schedule::play);
    }

    void assertNoneFailed(String test, Function<Schedule, Schedule.Result> play) {
        if (failed.count > 0) {
            long first = failed.first.first();
            throw new AssertionError(report() + "To replay one: SEED=" + first + " ./test unit " + test + "#replays*\n"
                    + trace(first, play));
        }
    }

    void assertPromisesKept() {
        assertNoneFailed();
        assertWithinShares();
    }

    void assertWithinShares() {
        assertThat(shares())
                .filteredOn(share -> share.seeds().count > limit(share))
                .extracting(Share::name)
                .as("needed more often than stated, in%n%s", report())
                .isEmpty();
    }
}
