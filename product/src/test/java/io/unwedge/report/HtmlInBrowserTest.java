package io.unwedge.report;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import io.unwedge.cause.Cause;
import io.unwedge.history.PostMortem;
import io.unwedge.snapshot.ClusterName;
import io.unwedge.snapshot.Snapshot;
import java.io.File;
import java.io.StringWriter;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Instant;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Loads the page in headless Chromium, from a file, as a person would. */
class HtmlInBrowserTest {
    /** The page may run no script, so a frame around it does the measuring, at a phone's width. */
    private static final String FRAME = """
            <!DOCTYPE html><meta charset="utf-8"><pre id="seen"></pre>
            <iframe src="report.html" width="360" height="700"></iframe>
            <iframe src="post-mortem.html" width="360" height="700"></iframe>
            <script>onload = () => {
              const page = frames[0].document, all = query => [...page.querySelectorAll(query)];
              const flood = all('.timeline li').find(row => row.textContent.includes('212,000 times over 2m'));
              seen.textContent = encodeURIComponent(JSON.stringify({
                title: page.title,
                foreign: all('img, script, [onerror], [src], [href]:not([href^="#"])').length,
                headings: all('.finding h2').map(heading => heading.textContent),
                chain: all('#finding-1 .chain li').map(link => link.textContent),
                background: getComputedStyle(page.body).backgroundColor,
                overflow: page.documentElement.scrollWidth - page.documentElement.clientWidth,
                narrowest: Math.min(...[...frames[1].document.querySelectorAll('dd')].map(text => text.offsetWidth)),
                floodWidth: flood.querySelector('line:not(.track)').getBBox().width}))}</script>
            """;

    @TempDir
    Path folder;

    @Test
    void rendersChainsTimelineAndHostileNamesAsText() throws Exception {
        Optional<Path> browser = browser();
        if ("true".equals(System.getenv("CI"))) {
            assertThat(browser).as("chromium on PATH").isPresent();
        }
        assumeTrue(browser.isPresent(), "chromium is not on PATH");
        String hostile = Samples.HOSTILE + "x".repeat(300);
        Report other = Samples.everywhere(hostile);
        Snapshot.Builder cluster = Samples.cluster();
        other.snapshot().messages().forEach(cluster::add);
        other.snapshot().gaps().forEach(cluster::add);
        Report report = Samples.report(
                cluster, Samples.stall().findings().get(0), other.findings().get(0));
        Files.writeString(folder.resolve("report.html"), Samples.print(Format.HTML, report));
        Files.writeString(folder.resolve("post-mortem.html"), postMortem("payments/postgres-primary-7d9f8b6c5d-x2k9p"));

        JsonNode seen = load(browser.orElseThrow(), Files.writeString(folder.resolve("frame.html"), FRAME));

        assertThat(seen.get("title").stringValue()).isEqualTo("Unwedge: 2 findings, 2 pods affected");
        assertThat(seen.get("foreign").intValue()).isZero();
        assertThat(seen.at("/headings/1").stringValue()).isEqualTo(InertText.line(hostile));
        assertThat(seen.get("chain").valueStream().map(JsonNode::stringValue))
                .containsExactly(
                        "✓ bound", "✓ attached", "✗ stuck mounting on the node", "· not yet mounted in the pod");
        assertThat(seen.get("background").stringValue())
                .as("the policy admits the style sheet")
                .isIn("rgb(245, 246, 248)", "rgb(16, 19, 24)");
        assertThat(seen.get("overflow").intValue()).isZero();
        assertThat(seen.get("floodWidth").doubleValue()).isBetween(100.0, 200.0);
        assertThat(seen.get("narrowest").intValue())
                .as("a long name leaves its text room")
                .isGreaterThan(250);
    }

    private static String postMortem(String pod) {
        PostMortem one = new PostMortem(
                "r1",
                "",
                Cause.UNDETERMINED,
                "fail over",
                List.of(),
                "open",
                "",
                Instant.EPOCH,
                null,
                "",
                List.of(),
                List.of(),
                List.of(new PostMortem.Downtime(pod, Instant.EPOCH, null)),
                List.of());
        StringWriter out = new StringWriter();
        new HistoryReport(new ClusterName("lab", "https://127.0.0.1"), List.of(), Format.HTML, Terminal.plain(out))
                .postMortem(one);
        return out.toString();
    }

    private JsonNode load(Path browser, Path page) throws Exception {
        List<String> command = new ArrayList<>(List.of(
                browser.toString(),
                "--headless",
                "--disable-gpu",
                "--disable-quic",
                "--no-first-run",
                "--disable-background-networking",
                "--disable-component-update",
                "--disable-sync",
                "--host-resolver-rules=MAP * ~NOTFOUND",
                "--allow-file-access-from-files",
                "--user-data-dir=" + folder.resolve("profile"),
                "--dump-dom",
                page.toUri().toString()));
        if ("root".equals(System.getProperty("user.name"))) {
            command.add(1, "--no-sandbox");
        }
        Path dom = folder.resolve("dom.html");
        Path log = folder.resolve("browser.log");
        Process process = new ProcessBuilder(command)
                .redirectOutput(dom.toFile())
                .redirectError(log.toFile())
                .start();
        try {
            assertThat(process.waitFor(2, TimeUnit.MINUTES))
                    .as("the browser ends")
                    .isTrue();
        } finally {
            process.descendants().forEach(ProcessHandle::destroyForcibly);
            process.destroyForcibly();
        }
        Matcher seen = Pattern.compile("<pre id=\"seen\">([^<]+)</pre>").matcher(Files.readString(dom));
        assertThat(seen.find())
                .as("the frame's measurements; the browser said: %s", Files.readString(log))
                .isTrue();
        return new JsonMapper().readTree(java.net.URLDecoder.decode(seen.group(1), StandardCharsets.UTF_8));
    }

    private static Optional<Path> browser() {
        return Pattern.compile(File.pathSeparator)
                .splitAsStream(System.getenv().getOrDefault("PATH", ""))
                .flatMap(directory -> Stream.of("chromium", "chromium-browser", "google-chrome")
                        .map(name -> Path.of(directory, name)))
                .filter(Files::isExecutable)
                .findFirst();
    }
}
