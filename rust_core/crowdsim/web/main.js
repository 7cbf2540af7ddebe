// Time, the camera, and the controls.
import * as THREE from "three";
import { OrbitControls } from "orbit";
import { crowd, drawn, middleOf, pick, poseCrowd } from "crowd";
import { marks, placeMarks } from "marks";
import { find, listMoments, showAgent, showLegend } from "panels";
import { between, count, first, groupOf, last, locate, shot } from "shot";
import { placeWorld, world } from "world";

const canvas = find("#view");
const renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
renderer.shadowMap.enabled = true;
renderer.shadowMap.type = THREE.PCFSoftShadowMap;
const camera = new THREE.PerspectiveCamera();
const orbit = Object.assign(new OrbitControls(camera, canvas), { minDistance: 0.3, maxDistance: 50000 });
world.add(crowd, marks);

/** `view` is "shot", "follow" or "free". */
const state = { frame: first, playing: false, chosen: null, view: "shot" };
let isStale = true;

function change(changes = {}) {
  Object.assign(state, changes);
  state.frame = THREE.MathUtils.clamp(state.frame, first, last);
  if (state.chosen === null && state.view === "follow") state.view = "free";
  isStale = true;
}

function aimCamera(time) {
  if (state.view === "shot") {
    const { eyes, targets, halfHeights } = shot.camera;
    between({ places: eyes }, 1, 0, time, camera.position);
    between({ places: targets }, 1, 0, time, orbit.target);
    // A narrow window still shows the shot's whole width.
    camera.fov = 2 * THREE.MathUtils.radToDeg(Math.atan(halfHeights[time.from] * Math.max(1, shot.camera.aspect / camera.aspect)));
  } else if (state.view === "follow") {
    between(shot, count, state.chosen, time, drawn[state.chosen].place);
    const middle = middleOf(state.chosen);
    camera.position.add(middle).sub(orbit.target);
    orbit.target.copy(middle);
  }
  camera.lookAt(orbit.target);
}

function jump(frame, id) {
  change({ frame, playing: false, chosen: id, view: "follow" });
  camera.position.sub(orbit.target).setLength(7 * shot.sizes[id]).add(orbit.target);
}

function draw() {
  const [time, colouring] = [locate(state.frame), find("#colouring").value];
  aimCamera(time);
  placeWorld(time, camera, orbit.target);
  poseCrowd(time, colouring, camera.position, (innerHeight / 2) * camera.projectionMatrix.elements[5]);
  placeMarks(state.chosen, time);
  renderer.render(world, camera);
  showLegend(colouring, time.from);
  showAgent(state.chosen, time);
  find("#scrub").value = state.frame;
  find("#frame").value = `frame ${Math.floor(state.frame)}`;
  find("#play").textContent = state.playing ? "Pause" : "Play";
  for (const view of ["shot", "follow"]) find(`#${view}`).setAttribute("aria-pressed", state.view === view);
}

function resize() {
  renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
  renderer.setSize(innerWidth, innerHeight, false);
  camera.aspect = innerWidth / innerHeight;
  change();
}

/** `#frame=300&agent=7` goes there. */
function obeyAddress() {
  const asked = new URLSearchParams(location.hash.slice(1));
  const [frame, id] = ["frame", "agent"].map((name) => parseInt(asked.get(name)));
  if (!isNaN(frame)) change({ frame });
  if (groupOf[id]) jump(state.frame, id);
}

const togglePlay = () => change({ playing: !state.playing });
const stepBy = (frames) => change({ frame: Math.floor(state.frame) + frames, playing: false });
Object.assign(find("#scrub"), { min: first, max: last, oninput: (event) => change({ frame: +event.target.value, playing: false }) });
find("#play").onclick = togglePlay;
find("#close").onclick = () => change({ chosen: null });
find("#shot").onclick = () => change({ view: state.view === "shot" ? "free" : "shot" });
find("#follow").onclick = () => (state.view === "follow" ? change({ view: "free" }) : jump(state.frame, state.chosen));
Object.assign(find("#colouring"), { value: shot.teams.length > 1 ? "team" : "costume", onchange: () => change() });
orbit.addEventListener("change", () => change({ view: state.view === "shot" ? "free" : state.view }));

let pressed = null;
canvas.onpointerdown = (event) => (pressed = event);
canvas.onclick = ({ clientX, clientY }) => {
  if (pressed && Math.hypot(clientX - pressed.clientX, clientY - pressed.clientY) > 4) return;
  const caster = new THREE.Raycaster();
  caster.setFromCamera({ x: (2 * clientX) / innerWidth - 1, y: 1 - (2 * clientY) / innerHeight }, camera);
  const slack = (12 * THREE.MathUtils.degToRad(camera.fov)) / innerHeight;
  change({ chosen: pick(caster.ray, slack, locate(state.frame)), view: state.view === "follow" ? "free" : state.view });
};

const KEYS = { " ": togglePlay, ArrowLeft: () => stepBy(-1), ArrowRight: () => stepBy(1), Escape: find("#close").onclick };
onkeydown = (event) => {
  const isTaken = event.target.matches(event.key === " " ? "button, select, summary" : "input, select");
  if (event.key === "Escape" || !isTaken) KEYS[event.key]?.();
};
onresize = resize;
onhashchange = obeyAddress;

document.title = find("#title").textContent = shot.title;
listMoments(jump);
resize();
aimCamera(locate(first));
orbit.update();
change({ view: "shot" });
obeyAddress();

let then = 0;
renderer.setAnimationLoop((now) => {
  if (state.playing) {
    const frames = (Math.min(now - then, 500) / 1000) * shot.fps * find("#speed").value;
    change({ frame: state.frame >= last ? first : state.frame + frames });
  }
  then = now;
  if (!isStale) return;
  isStale = false;
  draw();
  find("#status").hidden = true;
});
