"""Model-written lists that tell names and streets from other words. All are in lower case."""


def _words(text: str) -> frozenset[str]:
    return frozenset(text.split())


WORD_NAMES = _words("""
    will may june april august mark bill bob pat sue rob ray joy grace hope faith rose lily daisy
    ivy holly iris violet ruby amber crystal pearl jade dawn summer autumn sky art frank earl guy
    jack max chase drew grant hunter mason carter cooper miles wade lance dean don gene jean penny
    sandy rich nick chuck cliff carol robin heather hazel olive brook reed al ed jo
    jordan paris sydney austin georgia virginia charlotte victoria florence madison alexa claude
    brown white black green gray grey young king long hill wood park day price bell cook ward stone
    fox lane west best love case page banks baker miller walker turner smith song sun moon han min
""")
"""Names that are also words or places. Only a clear introduction makes them names."""

GIVEN_NAMES = _words("""
    aaliyah aarav aaron abby abdul abdullah abigail ada adam aditi aditya adrian adriana agnes
    agnieszka ahmad ahmed aidan aiden aiko aisha ajay akira alan albert alberto alejandra alejandro
    aleksandr alessandro alex alexander alexandra alexei alexis alfie alfred ali alice alicia alina
    alison allison alyssa amal amanda amara amelia amina amir amit amy ana ananya anastasia anders
    andre andrea andreas andrei andres andrew andy angela angie anika anil anita anjali ann anna
    anne annie anthony antoine anton antonio anya aoife arjun arthur arun asha ashley astrid audrey
    ava ayesha barbara barry beatrice beatriz becky bella benjamin bernard beth bethany betty
    beverly bianca bilal billy bjorn blake bobby bonnie boris brad bradley brandon brenda brendan
    brett brian brianna bridget brittany brooke bruce bruno bryan caitlin caleb callum cameron
    camila camille cara carl carla carlos carmen caroline carolyn carrie casey catherine cathy
    cecilia chad charles charlie chen cheryl chiara chidi chinedu chloe chris christina christine
    christopher ciara cindy claire clara clare claudia cody colin colleen connor courtney craig
    cristina curtis cynthia dale damian dana daniel daniela danielle danny daria darren dave david
    debbie deborah debra declan deepa deepak denise dennis derek devon diana diane diego dimitri
    divya dmitri dmitry dominic donald donna dorothy doug douglas duncan dylan eddie eduardo edward
    eileen elaine eleanor elena eli elias elif elijah elisa elizabeth ella ellen ellie elliot
    emeka emil emilia emily emma emmanuel enrique eoin eric erica erik erin esther ethan eugene eva
    evan eve evelyn farah fatima felipe felix fernanda fernando finn fiona frances francesca
    francesco francis francisco francois fred freya gabriel gabriela gail gareth gary gavin gemma
    geoff george gerald gina giovanni giulia giuseppe glenn gloria gordon graham greg gregory greta
    gustavo hamza hana hannah hans harold harriet harry haruka hassan hector heidi helen helena
    henrik henry hiro hiroshi howard hugh hugo hussein ian ibrahim igor imran ines ingrid irene
    irina isaac isabel isabella isabelle isla ivan jackie jacob jacqueline jake jamal james jamie
    jan jane janet janice jared jasmine jason javier jay jeff jeffrey jen jenna jennifer jenny
    jeremy jerry jess jesse jessica jill jim jimmy jing joan joanna joanne joao joe joel johan
    johanna john johnny jon jonas jonathan jorge jose josef joseph josh joshua joyce juan judith
    judy julia julian julie juliet justin kai karan karen karim karl katarzyna kate katherine
    kathleen kathryn kathy katie katya kavya kayla keisha keith kelly ken kenji kenneth kerry kevin
    khalid kieran kim kimberly kiran kirsten klaus kofi kristen kristin kwame kyle lakshmi lara
    larry lars laura lauren lawrence layla leah lee leila lena leo leon leonardo leslie lewis liam
    linda lindsay linh lisa liz logan lorenzo lori louis louise luca lucas lucia lucy luis lukas
    luke lydia lynn maggie malik manuel marc marco marcus marek margaret maria mariam marie marina
    mario marta martha martin mary maryam mateo matt matteo matthew maureen maya meera meg megan
    mehmet mei melanie melissa mia michael michelle miguel mike mila mina minh miriam mohamed
    mohammad mohammed molly monica morgan muhammad mustafa nadia nancy naomi natalia natalie
    natasha nathan neha neil ngozi niamh nicholas nicola nicolas nicole nigel nikhil nikolai nina
    noah noor nora norman olga oliver olivia omar oscar owen pablo pam pamela paolo patricia
    patrick paul paula pedro pete peter phil philip phoebe pierre piotr pooja pradeep priya
    priyanka rachel rafael rahul raj rajesh ralph ramesh randy raul ravi raymond rebecca renee
    ricardo richard rick riley rita robert roberto rodrigo roger rohan rohit ron ronald rosa ross
    roy russell ruth ryan sabrina sakura sally salma samantha samir samuel sandra sanjay santiago
    sara sarah scott sean sebastian sergei sergio seth shane shannon sharon shawn sheila shirley
    simon simone siobhan sneha sofia sonia sophia sophie stacy stanley stefan stella stephanie
    stephen steve steven stuart sunil sunita suresh susan suzanne sven svetlana sylvia takashi
    tamara tanya tara tariq tatiana taylor ted teresa terry tess theo theresa thomas tiffany tim
    timothy tina tobias toby todd tom tomas tomasz tommy tony tracy travis trevor tunde tyler
    valentina valerie vanessa vera veronica vicky victor vijay vikram vincent vivian vladimir
    walter wayne wei wendy william xavier yasmin yuki yusuf yvonne zach zachary zainab zara zoe
    ben dan sam
""")

SURNAMES = _words("""
    adams ali allen anderson bae bailey bennett brooks campbell chan chang chen cho choi chung
    clark cohen collins cruz davies davis diaz doe edwards evans fernandez fischer flores garcia
    gomez gonzalez gupta harris hernandez hong huang hughes hwang ivanov jackson jang jeong johnson
    jones jung kang kaur kelly khan kim kowalski kumar kwon lee lewis li lim lin liu lopez martin
    martinez meyer mitchell moore morales morris muller murphy nakamura nelson nguyen novak o'brien
    o'connor okafor park parker patel perez peterson phillips ramirez reyes rivera roberts robinson
    rodriguez rogers rossi sanchez santos sato schmidt seo shah sharma shin silva singh smith
    stewart sullivan suzuki tanaka taylor thompson torres tran wang watson weber williams wilson
    wong wright wu yang yoon zhang zhao
""")

NAME_PARTICLES = _words("""
    van von der den ter de del della da das di dos du la le al el bin bint binti ibn abu
""")

FUNCTION_WORDS = _words("""
    a about above across after again against ago all almost along already also although always am
    an and another any anyone anything are around as at away back be because been before behind
    being below between both btw but by can can't cannot could did didn't do does doesn't don't
    down during each either else even ever every everybody everyone everything few for from had has
    have he hello her here hers hey hi him his how however i i'd i'll i'm i've if im in inside into
    is isn't it it's its just last later least less like lol many maybe me might mine more most
    much must my near neither never next no nobody none nor not nothing now of off often oh ok okay
    on once one only onto or other our ours out outside over own per please pls plz quite rather
    re really same she should since so some somebody someone something soon still such than thank
    thanks that the their them then there these they this those though through thx till to today
    together tomorrow tonight too towards two under unless until up upon us very via vs was wasn't
    we well were what when where whether which while who whose why with within without won't would
    yes yesterday yet you your yours
""")

ORDINARY_WORDS = FUNCTION_WORDS | _words("""
    able abroad absent account active address admin adult advance afraid age agent ai airlines
    alive alone amazon android angry annual anonymous app apple asap assistant available aware
    awesome bad bank basic better big birth birthday blank blind blue born bot boy broke broken
    bronze bug business busy buyer call car card care cell center centre certain chat chatgpt cheap
    check city class clear client close club co code cold college common company complete confident
    contact cool corp correct crazy credit current customer dad data date dead deaf dear debit
    default department desk diamond different difficult dob doctor done due early easy edition
    elite email empty engineer enterprise error example excellent express facebook fair fake false
    family fan fast female field file fine first fit folks form free friend friends full fun gay
    general get girl glad gold gone good google great group guest guys happy hard head health help
    hidden high home host hot hotel hr huge hungry id ill important inc incorrect insurance invalid
    iphone issue kind known late lead left legal level limited linux live llc local login lost low
    ltd lucky mac madam mail main male man manager member microsoft middle mobile model mom money
    monthly mum name need netflix new nice normal null number office offline old online open
    optional order owner paid part password patient pay paypal people perfect person phone pin plan
    platinum plus poor positive pregnant premium present prime private pro problem product public
    python quick ready real red regular request rest right room sad safe sales samsung secret
    secure self seller senior sent server service services set shop short shown sick sign silver
    simple single sir slow small smart sorry spam special spelt staff standard start state status
    store street string strong stuck student stupid super support sure system taken team tech tel
    test tier time total true type ultra unable unavailable unclear undefined unhappy unique unknown
    unsure upset urgent use user valid vegan vip visa want weak weird windows woman work world
    written wrong adapter alert analysis backup bag blocked board book bottle box budget bundle
    cable camera chair charger coffee config dashboard database delivery demo device document draft
    event export features feedback finance game guide import invoice job kit lamp laptop list
    marketing meeting menu notes offer package payment policy profile project question refund
    report review sample search settings shipping shirt shoes summary system table task template
    ticket tool training travel update version video wallet watch water weekly widget wireless
    using going doing being trying gonna wanna kinda sorta tryna literally actually totally
    safari chrome firefox adobe outlook gmail zoom slack excel word spotify uber tesla sony nike
    acrobat photoshop android ubuntu macbook ipad galaxy pixel xbox nintendo playstation mini
    air lite web cloud drive music prime gift fraud scam theft robbery crap absurd insane
    joke bullshit unfair proof
    step plan stock sale deal trial refund return center care line
    livid irate mad fed calm tired nervous anxious elderly minor disabled unwell awake asleep
    afar remote foreign national civil legit honest loyal keen eager content proud thrilled numb
    build deploy release run lint setup install master dev prod staging auto custom extra
    characters digits letters lines wonderful lovely brilliant fantastic cheers bye
    asthmatic celiac coeliac diabetic allergic vegetarian veteran military overseas local furious
    frustrated desperate serious curious terrible horrible garbage nonsense spanish irish english
    january february march july september october november december christmas easter
    monday tuesday wednesday thursday friday saturday sunday morning afternoon evening night
    african american arab asian australian austrian belgian brazilian buddhist canadian catholic
    chilean christian colombian cuban czech dutch east egyptian european filipino french german
    greek hindu hispanic hungarian indian indonesian iranian israeli italian kenyan korean latina
    latino malaysian mexican muslim native nigerian north norwegian pakistani romanian russian
    singaporean south swiss thai ukrainian welsh america australia canada china england europe
    france germany india japan korea london seoul aries taurus gemini virgo libra scorpio pisces
""")

MEASURE_WORDS = _words("""
    second seconds minute minutes min mins hour hours hr day days week weeks month months year years
    mile miles km meter meters metres block blocks inch gb tb mb usb ssd hard flash thumb disk disc
    wheel speed test pack piece door lane way times percent people items star stars google supreme
    circuit district tennis food different separate
""")
"""Between a number and a word such as "Drive", they show that no street is meant."""

KOREAN_SURNAME = (
    "남궁|황보|제갈|선우|독고|서문|사공|동방"
    "|[김이박최정강조윤장임한오서신권황안송류전홍고문양손배백허유남심노하"
    "곽성차주우구민나진지엄채원천방공현함변염여추도소석선설마길연위표명기반라왕금옥육인맹제모탁국어은편용예경봉]"
)
_FIRST_SYLLABLE = (
    "[가강건경관광국권규근금기길나남다대덕도동두라래로루리마만명무문미민범병보복봉빛상새서석선성세소솔송"
    "수숙순슬승시신아애여연영예옥완용우원유윤율은의이익인일자재정제종주준중지진찬창채천철초춘충치태택필"
    "하학한해향혁현형혜호홍화환효훈휘흥희]"
)
_SECOND_SYLLABLE = (
    "[강건결겸경곤관광교구국권규균근기길나남늘담대덕도동두라란람랑래련렬령록롬룡루륜률름리린림만명모묵문"
    "미민배범별복봄봉비빈빛산상서석선설섭성솔솜송수숙순술슬승식신실아안애양언엽연열영예오옥온완용우욱운"
    "웅원유윤율은익인일임재정조종주준중지진찬창채철춘태택표필하학한해향헌혁현형혜호홍화환효후훈휘흠희]"
)
KOREAN_GIVEN_NAME = (
    f"{_FIRST_SYLLABLE}{_SECOND_SYLLABLE}|[영순미정명경숙춘옥말복화]자|사랑|으뜸|힘찬"
)
KOREAN_LIKELY_NAME = (
    "[민서지하예수유은도시준현윤채소다주재태승연혜우영진정미나세희철동]"
    "[준연우윤은아호민현진영희수빈서원린율훈지나혁주경정미혜]"
    f"|(?:[김이박최정강조윤장임한오서신권황송류홍]|남궁|황보|제갈|선우|독고)"
    f"(?:{_FIRST_SYLLABLE}[가-힣]|[가-힣]{_SECOND_SYLLABLE})"
    "(?<![자원생인사부객중품비건용판권금료점가지기일문정제법서요다고게는을를에로데만도형식상구])"
)
"""These count only after an introduction: a usual given name alone, or a rare full name."""
KOREAN_WORDS = _words("""
    한국인 장기인 정상인 이미지 고민중 안정성 이중인 주인공 전문인 정기권 이용권 이용중 유지인
    조용한 이상한 우수한 신선한 유용한 고유한 안정화 최소한 최대한 최우선 최우수 최상위 기대주
    한정식 한정수 한동안 오래전 서대문 남대문 강원도 경기도 경상도 전라도 제주도 서해안 남해안
    연희동 성수동 신도림 신기록 신인상 정해진 유리한 유리창 주민인 원주민 이주민 주재원 연수원
    연구원 고시원 장유진 인도인 소상인 신용인 유명인 현지인 원서인 구성원 조리원 한의원 양성화
    선정우 조정중 정리중 주문중 문의중 이동중 공유중 구경중 고정식 이동식 조용히 장인상 지도상
    김해시 강아지 고구마 이순위 우선순 최신순 인기순 한가지 여러분 손해배 정수기 전기세 전동식
    주소지 연락처 배송지 선생 학생 회원 성인 대학 대인 소인 주인 지인 정상 정인 한인 시민 주민 서민
    대리 기자 인기 중국 미국 영국 한국 태국 대구 광주 대만 인도 수원 용인 성남 경주 여수 강남 유아
    여성 남성 도우미 초보 보안 문의 주문 수정 인상 이상 이하 성공 승인 해지 유지 정지 중지 중복 의문
    지원 정산 기관 가상 대상 대표 대기 이용 상담 지연 인하 유일 동일 수신 미정 예정 상실 우선 소중한
    비밀 비공개 무엇 뭐 뭔가 뭔지 어떻게 어디 누구 변경 수정 오타 오류 영어 영문 한글 한자 필수 선택
    없음 미상 익명 본인 가족 다름 실명 가명 개명 공란 그대로 고객 사장 담당자 관리자 사용자 이름
    확인 조회 입력 등록 취소 환불 배송 결제 신청 가입 진행 사용 처리 예약 선정 고민 공지 안내 연장
    장애인 임차인 임대인 정규직 유치원 조합원 고령자
    서울 소아 예민 하수 진지 지진 소수 다수
    우수 수준 수영 소원 정원 민원 재수 세정 도서 유연 연수 수경
""")
"""Words that have the shape of a name, or that stand where one is expected."""
