package io.unwedge.plan;

import io.unwedge.diagnose.Evidence;
import io.unwedge.text.English;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * The record of one recovery. An entry is stored before its write is sent, so every write that may have happened is in it.
 * Procedures go by the cluster's state wherever that can tell, since an entry that is only intended may or may not have been applied.
 *
 * @param summary how it ended; empty while it is open
 * @param provenance null in a journal of release 0.1.0
 * @param unplaced it is unverified only because some pods have no node to go to. An outcome for that would be unreadable to earlier releases
 */
public record Journal(
        String id,
        Plan plan,
        List<Entry> entries,
        Outcome outcome,
        String summary,
        Instant updated,
        @Nullable Provenance provenance,
        boolean unplaced) {
    public static final String UNPLACED = "unplaced";

    public Journal(String id, Plan plan, List<Entry> entries, Outcome outcome, String summary, Instant updated) {
        this(id, plan, entries, outcome, summary, updated, null, false);
    }

    public enum Outcome {
        OPEN,
        VERIFIED,
        REFUSED,
        UNVERIFIED,
        UNDONE;

        public String id() {
            return English.id(this);
        }
    }

    public enum State {
        INTENDED,
        APPLIED,
        /** It was never sent, or the server turned it down. */
        NOT_APPLIED;

        public String id() {
            return English.id(this);
        }
    }

    /**
     * The verb and target are an {@link Action}'s.
     *
     * @param result what a node said of a repair, or why the write was denied; empty otherwise
     */
    public record Entry(
            String verb, String target, String text, List<Evidence> proof, State state, String result, Instant at) {
        public boolean is(Action action) {
            return verb.equals(action.verb()) && target.equals(action.target());
        }
    }

    public static Journal open(String id, Plan plan) {
        return new Journal(id, plan, List.of(), Outcome.OPEN, "", plan.made());
    }

    /** How it ended, in the word that {@code fix} gives. */
    public String outcomeId() {
        return unplaced ? UNPLACED : outcome.id();
    }

    /** The entries with this verb whose writes may have happened. */
    public List<Entry> tried(String verb) {
        return entries.stream()
                .filter(entry -> entry.verb().equals(verb) && entry.state() != State.NOT_APPLIED)
                .toList();
    }

    /** What was said when this write was last turned down for good. */
    public Optional<String> denial(Action action) {
        return entries.stream()
                .filter(entry ->
                        entry.state() == State.NOT_APPLIED && !entry.result().isEmpty() && entry.is(action))
                .map(Entry::result)
                .findFirst();
    }

    public boolean hasTried(String verb) {
        return !tried(verb).isEmpty();
    }

    public boolean hasApplied(String verb) {
        return tried(verb).stream().anyMatch(entry -> entry.state() == State.APPLIED);
    }

    public boolean lastApplied(String verb) {
        return last(verb).filter(entry -> entry.state() == State.APPLIED).isPresent();
    }

    /** The last entry with this verb, if it follows one with the earlier verb. */
    public Optional<Entry> lastAfter(String verb, String earlier) {
        return last(earlier)
                .flatMap(
                        before -> last(verb).filter(entry -> entries.lastIndexOf(entry) > entries.lastIndexOf(before)));
    }

    /** When the last entry was written, or else the plan. */
    public Instant lastActed() {
        return entries.isEmpty() ? plan.made() : entries.get(entries.size() - 1).at();
    }

    public Optional<Entry> last(String verb) {
        return tried(verb).stream().reduce((earlier, later) -> later);
    }

    public Optional<Entry> last(String verb, Object target) {
        return tried(verb).stream()
                .filter(entry -> entry.target().equals(target.toString()))
                .reduce((earlier, later) -> later);
    }

    /**
     * Adds an entry for each write of the batch. So that the journal stays small, a retry takes the place of an entry that was not
     * applied. A run that dies early in a batch leaves intents that it never sent, so of those one is kept for each write.
     */
    public Journal intend(Next.Act batch, Instant now) {
        List<Entry> kept = new ArrayList<>(entries);
        for (Next.Act act : batch.batch()) {
            Action action = act.action();
            String verb = action.verb();
            String target = action.target();
            List<Entry> earlier = kept.stream()
                    .filter(entry -> entry.verb().equals(verb) && entry.target().equals(target))
                    .toList();
            earlier.stream().filter(entry -> entry.state() == State.NOT_APPLIED).forEach(kept::remove);
            if (!batch.followers().isEmpty()) {
                earlier.stream()
                        .filter(entry -> entry.state() == State.INTENDED
                                && entry.result().isEmpty())
                        .skip(1)
                        .forEach(kept::remove);
            }
            kept.add(new Entry(verb, target, action.describe(), act.proof(), State.INTENDED, "", now));
        }
        return new Journal(id, plan, List.copyOf(kept), outcome, summary, now, provenance, false);
    }

    /** Settles the newest entry. */
    public Journal settle(State state, String result, Instant now) {
        return settle(entries.size() - 1, state, result, now);
    }

    public Journal settle(int position, State state, String result, Instant now) {
        List<Entry> settled = new ArrayList<>(entries);
        Entry entry = entries.get(position);
        settled.set(position, new Entry(entry.verb(), entry.target(), entry.text(), entry.proof(), state, result, now));
        return new Journal(id, plan, List.copyOf(settled), outcome, summary, now, provenance, false);
    }

    public Journal closeUnplaced(String how, List<PodState> ends, Instant now) {
        Provenance known = provenance == null ? null : provenance.withPlaced(plan, ends);
        return new Journal(id, plan, entries, Outcome.UNVERIFIED, how, now, known, true);
    }

    public Journal close(Outcome result, String how, Instant now) {
        return new Journal(id, plan, entries, result, how, now, provenance, false);
    }

    public Journal withPlan(Plan amended) {
        return new Journal(id, amended, entries, outcome, summary, updated, provenance, unplaced);
    }

    public Journal withProvenance(Provenance known) {
        return new Journal(id, plan, entries, outcome, summary, updated, known, unplaced);
    }
}
