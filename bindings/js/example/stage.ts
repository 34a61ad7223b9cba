// The renderer, the camera and the light that all scenes share.
import * as THREE from "three";
import { OrbitControls } from "three/addons/controls/OrbitControls.js";

const SKY = 0xb9cde2;
const SHADOW_REACH = 7;

function sunlight(): THREE.DirectionalLight {
  const sun = new THREE.DirectionalLight(0xfff0dc, 2.8);
  sun.position.set(-7, 7.5, 6);
  sun.castShadow = true;
  sun.shadow.mapSize.setScalar(2048);
  sun.shadow.normalBias = 0.025;
  Object.assign(sun.shadow.camera, {
    left: -SHADOW_REACH,
    right: SHADOW_REACH,
    top: SHADOW_REACH,
    bottom: -SHADOW_REACH,
  });
  return sun;
}

export class Stage {
  readonly scene = new THREE.Scene();
  readonly camera = new THREE.PerspectiveCamera(40, 1, 0.1, 200);
  private readonly renderer: THREE.WebGLRenderer;
  private readonly controls: OrbitControls;

  constructor(canvas: HTMLCanvasElement) {
    this.renderer = new THREE.WebGLRenderer({ canvas, antialias: true });
    this.renderer.shadowMap.enabled = true;
    this.renderer.toneMapping = THREE.NeutralToneMapping;
    this.controls = new OrbitControls(this.camera, canvas);
    this.controls.mouseButtons = { MIDDLE: THREE.MOUSE.PAN, RIGHT: THREE.MOUSE.ROTATE };
    this.controls.touches = { TWO: THREE.TOUCH.DOLLY_ROTATE };
    this.controls.maxPolarAngle = 1.52;
    this.controls.maxDistance = 30;
    this.scene.background = new THREE.Color(SKY);
    this.scene.fog = new THREE.Fog(SKY, 16, 48);
    this.scene.add(sunlight(), new THREE.HemisphereLight(0xcfe2ff, 0x8a8070, 1.9));
    addEventListener("resize", () => this.resize());
    this.resize();
  }

  look(from: THREE.Vector3Tuple, to: THREE.Vector3Tuple): void {
    this.camera.position.fromArray(from);
    this.controls.target.fromArray(to);
    this.controls.update();
    this.camera.updateMatrixWorld();
  }

  render(): void {
    this.renderer.render(this.scene, this.camera);
  }

  private resize(): void {
    this.renderer.setPixelRatio(Math.min(devicePixelRatio, 2));
    this.renderer.setSize(innerWidth, innerHeight, false);
    this.camera.aspect = innerWidth / innerHeight;
    this.camera.updateProjectionMatrix();
  }
}
